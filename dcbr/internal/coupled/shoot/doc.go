// Package shoot fits an evolution equation on two space axes by its first state.
//
// Tiles in space and time cost too much there to hold the equations as tightly as
// sparse sensors need. But equations of first order in time make all later states a
// function of the first, so that state is the only unknown:
//
//   - it is a sum of bumps of several widths, each with a Gaussian prior whose
//     amplitude is learned from the data and varies smoothly from place to place;
//   - a grid, with differences of twelfth order and Runge-Kutta steps, carries it
//     forward, and its linearisation carries every bump;
//   - Gauss-Newton fits the data over a window of time that doubles until it holds
//     them all, so that each fit starts near its optimum.
//
// There are no boundary conditions. The grid reaches past the box instead, and the
// state out there accounts for what flows in.
package shoot

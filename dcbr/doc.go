// Package dcbr reconstructs fields from scattered samples and the partial
// differential equations that they obey, at any point, with no training and no tuning.
//
// State the equations with package pde, make a [Model] with [New], give it samples
// with [Model.Add], and call [Model.Predict]. A [Prediction] holds the values, their
// standard errors and their derivatives. [Model.Refine] spends seconds to gain digits.
//
// Every call keeps these rules:
//
//   - A Model is safe for concurrent use, and copies the slices that it keeps.
//   - Bad input gives an error that names it, and changes nothing.
//   - What the samples and conditions do not determine is NaN, with [ErrOutOfReach].
//     There is never a NaN with a nil error.
//   - The same samples, added before the first query, give the same answers whatever
//     the order of samples, queries or threads.
package dcbr

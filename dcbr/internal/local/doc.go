// Package local is the default method: one small problem for each tile, solved when
// a query first reaches it, and cached as a polynomial.
//
// A query passes through these stages, each in the file of that name:
//
//	view         one version of the samples, and what it keeps from the last
//	survey       the usual range of each column, without the codes of failed sensors
//	frame        a length for each axis, and the noise, from a few neighbourhoods (probe, consensus, rounding)
//	subset       the same without samples that lie far off, or are too dense for that
//	offsets      whether the sensors have any, from their discrepancy with the equations
//	sparse       the same scales with the equations' help (sounding), if the samples alone fail
//	hidden       noise that only the equations bring out
//	forest       the lazy k-d trees, and when a cell is split
//	gather       the data around a site, thinned (thin) and pooled (average)
//	parcels      sums of plentiful readings, which all sites share
//	prior        lengths and amplitudes by marginal likelihood (evidence), without wild readings (screen, wild, jury)
//	appeal       readings that seemed wild, but prove to be a narrow feature
//	faulty       sensors that stand out (standout) or repeat a value (frozen), and their trial (suspect, crosscheck)
//	patch        the rows: data, and equations at the points from collocate, as many as need finds
//	latent       where to start the fields that have no data, from the dips of the residual
//	segregate    the fields of a system solved apart, where that loses nothing
//	conditions   the rows on the walls
//	choose       the lengths and slack at which Gauss-Newton (newton) best passes leave-one-out (check)
//	uncertainty  the standard errors, and what is out of reach
//	unobserved   the fields that the equations leave free, however smooth
//	expand       the short series that is published
//	march        slabs of time after the last sample, each from the end of the one before
//	state        that end, as nodes of a lattice
//	inherit      the error that a slab takes over, and how it moves and grows
//	ordinary     the same as a covariance, where time is the only axis
//	onward       a march from the end of another method's answers
//	inspect      the faulty sensors of all the samples, for another method
//
// A tile is a pure function of its frame, its site and the samples near it, which
// are put in a canonical order first. That makes answers independent of the order of
// samples, queries and threads, and lets the cache go by a digest of those inputs.
package local

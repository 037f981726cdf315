package dcbr

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Errors wrap one of these, an error of package pde, or a context's error. Test
// them with [errors.Is].
var (
	// ErrInvalid reports a bad option, sample or query. The model is unchanged.
	ErrInvalid = errors.New("dcbr: invalid input")
	// ErrLimit reports input past a documented limit. It is also an ErrInvalid.
	ErrLimit = fmt.Errorf("%w: past a limit", ErrInvalid)
	// ErrConflict reports different readings at one point of a field that was
	// declared [Exact]. It is also an ErrInvalid.
	ErrConflict = fmt.Errorf("%w: exact readings disagree", ErrInvalid)
	// ErrUnsupported reports something that the chosen Method cannot do.
	ErrUnsupported = errors.New("dcbr: not supported")
	// ErrOutsideDomain reports a query or a sample outside the system's domain.
	ErrOutsideDomain = errors.New("dcbr: outside the domain")
	// ErrOutOfReach reports a value that the samples and conditions do not
	// determine. The Prediction that comes with it holds whatever they do.
	ErrOutOfReach = errors.New("dcbr: out of reach")
	// ErrEmpty reports a query of a model that has nothing to go on. It is also an
	// ErrOutOfReach.
	ErrEmpty = fmt.Errorf("%w: the model has no samples", ErrOutOfReach)
	// ErrPanic reports a panic in a callback, or in the library itself.
	ErrPanic = errors.New("dcbr: panic")
)

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: "+format, append([]any{ErrInvalid}, args...)...)
}

// contain, when deferred, turns a panic into an error.
func contain(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("%w: %v", ErrPanic, r)
	}
}

// A BatchError lists the queries of a batch that failed. The others have their answers.
type BatchError struct {
	Errors map[int]error // by the index of the query
	Total  int           // queries in the batch
}

// Indices returns the indices of the queries that failed, in order.
func (e *BatchError) Indices() []int { return slices.Sorted(maps.Keys(e.Errors)) }

// Error quotes the first failure.
func (e *BatchError) Error() string {
	message := fmt.Sprintf("dcbr: %d of %d queries failed", len(e.Errors), e.Total)
	if indices := e.Indices(); len(indices) > 0 {
		message += fmt.Sprintf("; query %d: %v", indices[0], e.Errors[indices[0]])
	}
	return message
}

// Unwrap lets [errors.Is] find any of the failures.
func (e *BatchError) Unwrap() []error {
	list := make([]error, 0, len(e.Errors))
	for _, i := range e.Indices() {
		list = append(list, e.Errors[i])
	}
	return list
}

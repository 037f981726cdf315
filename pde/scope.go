package pde

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dcbr-go/dcbr/taylor"
)

// role is what a declared name stands for. Its value appears in errors.
type role string

const (
	axisRole    role = "an axis"
	fieldRole   role = "a field"
	paramRole   role = "a Param"
	unknownRole role = "an Unknown"
	funcRole    role = "a Func"
	outputRole  role = "an Output"
)

// normalName is the suffix of u_n and the stem of n_x.
const normalName = "n"

// symbol is the meaning of a declared name.
type symbol struct {
	role  role
	index int                       // among the names of its role
	value float64                   // of a Param, or the guess of an Unknown
	fn    func(x []float64) float64 // of a Func
}

// scope is a checked, private copy of Vars, with its names indexed.
type scope struct {
	Vars
	symbols  map[string]symbol // by canonical name
	unknowns []Unknown
	time     int   // the time axis, or -1
	space    []int // the other axes
}

func newScope(v Vars) (*scope, error) {
	if err := cmp.Or(v.checkAxes(), v.checkCounts()); err != nil {
		return nil, err
	}
	s := &scope{Vars: v.clone(), symbols: map[string]symbol{}}
	s.time, s.space = v.splitAxes()
	if err := cmp.Or(s.declareAll(), v.checkTime(), v.checkBounds()); err != nil {
		return nil, err
	}
	for _, name := range sortedKeys(s.symbols) {
		if readings := s.derivatives(name); len(readings) > 0 {
			return nil, invalid("%q is %s, but also reads as a derivative of %q; rename it", name, s.symbols[name].role, readings[0].stem)
		}
	}
	return s, nil
}

// declareAll returns the first fault among the names.
func (s *scope) declareAll() error {
	var errs []error
	for i, name := range s.Axes {
		errs = append(errs, s.declare(name, symbol{role: axisRole, index: i}))
	}
	for i, name := range s.Fields {
		errs = append(errs, s.declare(name, symbol{role: fieldRole, index: i}))
	}
	for _, name := range sortedKeys(s.Params) {
		errs = append(errs, s.declare(name, symbol{role: paramRole, value: s.Params[name]}))
	}
	for i, name := range sortedKeys(s.Unknown) {
		s.unknowns = append(s.unknowns, Unknown{name, s.Unknown[name]})
		errs = append(errs, s.declare(name, symbol{role: unknownRole, index: i, value: s.Unknown[name]}))
	}
	for _, name := range sortedKeys(s.Funcs) {
		errs = append(errs, s.declare(name, symbol{role: funcRole, fn: s.Funcs[name]}))
	}
	for i, o := range s.Outputs {
		errs = append(errs, s.declare(o.Name, symbol{role: outputRole, index: i}))
	}
	return cmp.Or(errs...)
}

func (s *scope) declare(name string, sym symbol) error {
	key := canonical(name)
	earlier, taken := s.symbols[key]
	switch {
	case len(name) > maxNameLength:
		return pastLimit("the length of the name of "+string(sym.role), len(name), maxNameLength)
	case !isName(key):
		return invalid("%q cannot name %s: a name is a letter, then letters, digits and underscores", name, sym.role)
	case isReserved(key):
		return invalid("%q cannot name %s: it is built in", name, sym.role)
	case taken:
		return invalid("%q is declared twice, as %s and as %s", name, earlier.role, sym.role)
	case !finite(sym.value):
		return invalid("%q, %s, is %g; it must be finite", name, sym.role, sym.value)
	case sym.role == funcRole && sym.fn == nil:
		return invalid("%q, %s, is nil", name, sym.role)
	}
	s.symbols[key] = sym
	return nil
}

// reading is one way to take a name such as u_xt as a derivative.
type reading struct {
	stem   string // a field or a Func
	order  taylor.Index
	normal bool
}

// derivatives returns the distinct readings of a canonical name.
func (s *scope) derivatives(name string) []reading {
	var found []reading
	for i, c := range name {
		if c != '_' {
			continue
		}
		stem, suffix := name[:i], name[i+1:]
		role := s.symbols[stem].role
		if role != fieldRole && role != funcRole {
			continue
		}
		orders := s.spellings(suffix)
		for _, order := range orders {
			found = append(found, reading{stem: stem, order: order})
		}
		if len(orders) == 0 && suffix == normalName && role == fieldRole {
			found = append(found, reading{stem: stem, normal: true})
		}
	}
	return found
}

// spellings returns the distinct derivatives that suffix spells as a run of
// axis names, with or without underscores between. Two are enough to show an
// ambiguity, so it keeps no more.
func (s *scope) spellings(suffix string) []taylor.Index {
	tails := make([][]taylor.Index, len(suffix)+1) // the spellings of suffix[i:]
	tails[len(suffix)] = []taylor.Index{{}}
	for i := len(suffix) - 1; i >= 0; i-- {
		for a, axis := range s.Axes {
			rest, ok := strings.CutPrefix(suffix[i:], canonical(axis))
			if !ok {
				continue
			}
			if len(rest) > 1 {
				rest = strings.TrimPrefix(rest, "_")
			}
			for _, order := range tails[len(suffix)-len(rest)] {
				order[a]++
				if len(tails[i]) < 2 && !slices.Contains(tails[i], order) {
					tails[i] = append(tails[i], order)
				}
			}
		}
	}
	if suffix == "" {
		return nil
	}
	return tails[0]
}

// axesOf lists the names of the axes of a derivative, with repeats.
func (s *scope) axesOf(order taylor.Index) []string {
	var names []string
	for a, axis := range s.Axes {
		names = append(names, slices.Repeat([]string{axis}, int(order[a]))...)
	}
	return names
}

// vocabulary lists what a misspelt name may have meant.
func (s *scope) vocabulary() []string {
	names := sortedKeys(s.symbols)
	for _, field := range s.Fields {
		for _, order := range taylor.Indices(len(s.Axes), MaxOrder)[1:] {
			names = append(names, field+"_"+strings.Join(s.axesOf(order), ""))
		}
	}
	return append(names, "pi")
}

package pde

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Coefficient is a number, or an expression in text such as the name of a
// Param, an Unknown or a Func.
type Coefficient interface{ int | float64 | string }

func formatNumber(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }

func bracket[C Coefficient](c C) string { return fmt.Sprintf("(%v)", c) }

// Heat is u_t = div(diffusivity grad u), for the first field. Like the other
// built-in equations but Wave, it is steady if there is no time axis.
func Heat[C Coefficient](diffusivity C) Factory {
	return builtin("heat", func(w writer) ([]string, error) {
		u := w.Fields[0]
		return []string{w.rate(u) + " = " + w.diffusion(bracket(diffusivity), u)}, nil
	})
}

// Wave is u_tt = speed² lap(u), for the first field.
func Wave[C Coefficient](speed C) Factory {
	return builtin("wave", func(w writer) ([]string, error) {
		if w.time < 0 {
			return nil, invalid("a time axis is needed, and Vars.Time is empty")
		}
		return []string{fmt.Sprintf("D(%s, %s, %[2]s) = %s^2*lap(%[1]s)", w.Fields[0], w.Time, bracket(speed))}, nil
	})
}

// Poisson is lap(u) = source, for the first field.
func Poisson[C Coefficient](source C) Factory {
	return builtin("poisson", func(w writer) ([]string, error) {
		return []string{fmt.Sprintf("lap(%s) = %s", w.Fields[0], bracket(source))}, nil
	})
}

// AdvectionDiffusionReaction is u_t + velocity·grad u = div(diffusivity grad u)
// + reaction, for the first field. The velocity has one entry a space axis, and
// the reaction may hold the fields, as in "u - 0.008*u^2".
func AdvectionDiffusionReaction[V, C, R Coefficient](velocity []V, diffusivity C, reaction R) Factory {
	components := make([]string, len(velocity))
	for i, v := range velocity {
		components[i] = bracket(v)
	}
	return builtin("advection-diffusion-reaction", func(w writer) ([]string, error) {
		if len(components) != len(w.space) {
			return nil, invalid("the velocity has %d components for %d space axes", len(components), len(w.space))
		}
		u := w.Fields[0]
		return []string{w.transport(components, u) + " = " + w.diffusion(bracket(diffusivity), u) + " + " + bracket(reaction)}, nil
	})
}

// Burgers is u_t + u·grad u = viscosity lap(u). The first fields, one a space
// axis, are the components of u.
func Burgers[C Coefficient](viscosity C) Factory {
	return builtin("burgers", func(w writer) ([]string, error) {
		velocity, err := w.velocity(0)
		var equations []string
		for _, u := range velocity {
			equations = append(equations, fmt.Sprintf("%s = %s*lap(%s)", w.transport(velocity, u), bracket(viscosity), u))
		}
		return equations, err
	})
}

// Incompressible is div u = 0. The first fields, one a space axis, are the
// components of u.
func Incompressible() Factory {
	return builtin("incompressible", func(w writer) ([]string, error) {
		velocity, err := w.velocity(0)
		if err != nil {
			return nil, err
		}
		return []string{w.divergence(velocity) + " = 0"}, nil
	})
}

// NavierStokes is u_t + u·grad u + grad p = div(viscosity (grad u + grad uᵀ))
// with div u = 0; a constant viscosity leaves viscosity lap(u) on the right. The
// first fields are the components of u, and the next is the pressure divided
// by the density.
func NavierStokes[C Coefficient](viscosity C) Factory {
	return builtin("navier-stokes", func(w writer) ([]string, error) {
		velocity, err := w.velocity(1)
		if err != nil {
			return nil, err
		}
		var equations []string
		for i, u := range velocity {
			nu, along := bracket(viscosity), w.Axes[w.space[i]]
			transposed := w.sum(func(j int, axis string) string { return textD(nu, axis) + "*" + textD(velocity[j], along) })
			equations = append(equations, fmt.Sprintf("%s + %s = %s + %s", w.transport(velocity, u), textD(w.Fields[len(velocity)], along), w.diffusion(nu, u), transposed))
		}
		return append(equations, w.divergence(velocity)+" = 0"), nil
	})
}

// builtin returns the Factory that compiles what write gives.
func builtin(name string, write func(writer) ([]string, error)) Factory {
	return func(vars Vars) ([]Constraint, error) {
		s, err := newScope(vars)
		if err != nil {
			return nil, err
		}
		if len(s.space) == 0 {
			return nil, invalid("%s needs a space axis", name)
		}
		texts, err := write(writer{s})
		constraints := make([]Constraint, len(texts))
		for i := 0; i < len(texts) && err == nil; i++ {
			constraints[i], err = s.compile(texts[i], equationText)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return constraints, nil
	}
}

// writer spells vector calculus as text, over the axes of a system.
type writer struct{ *scope }

func textD(of, axis string) string { return "D(" + of + ", " + axis + ")" }

// sum adds up one term for each space axis.
func (w writer) sum(term func(i int, axis string) string) string {
	terms := make([]string, len(w.space))
	for i, a := range w.space {
		terms[i] = term(i, w.Axes[a])
	}
	return strings.Join(terms, " + ")
}

func (w writer) rate(u string) string {
	if w.time < 0 {
		return "0"
	}
	return textD(u, w.Time)
}

func (w writer) transport(velocity []string, u string) string {
	return w.rate(u) + " + " + w.sum(func(i int, axis string) string { return velocity[i] + "*" + textD(u, axis) })
}

func (w writer) diffusion(k, u string) string {
	return w.sum(func(_ int, axis string) string { return textD(k+"*"+textD(u, axis), axis) })
}

func (w writer) divergence(vector []string) string {
	return w.sum(func(i int, axis string) string { return textD(vector[i], axis) })
}

// velocity returns the first fields, if there are as many more as are needed.
func (w writer) velocity(more int) ([]string, error) {
	if need := len(w.space) + more; len(w.Fields) < need {
		return nil, invalid("%d space axes need %d fields, the velocity's components first, and there are only %q", len(w.space), need, w.Fields)
	}
	return slices.Clip(w.Fields[:len(w.space)]), nil
}

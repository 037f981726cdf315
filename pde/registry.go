package pde

import "sync"

// Factory makes the equations of a model for the given variables. One in the
// registry takes its coefficients from them by name, so that a configuration
// file need hold only the model's name and Vars.
type Factory func(vars Vars) ([]Constraint, error)

// System returns the system of the equations that f makes.
func (f Factory) System(vars Vars) (sys *System, err error) {
	if f == nil {
		return nil, invalid("the factory is nil")
	}
	defer guard(&err, "the factory")
	constraints, err := f(vars.clone())
	if err != nil {
		return nil, err
	}
	return NewSystem(vars, constraints...)
}

var registry = struct {
	sync.RWMutex
	factories map[string]Factory
}{factories: map[string]Factory{
	"heat":                         Heat("alpha"),
	"wave":                         Wave("c"),
	"poisson":                      Poisson("f"),
	"advection-diffusion-reaction": logisticTransport,
	"burgers":                      Burgers("nu"),
	"incompressible":               Incompressible(),
	"navier-stokes":                NavierStokes("nu"),
}}

// logisticTransport has the velocity vx, vy, ..., the diffusivity alpha and the
// reaction r*u - s*u^2.
func logisticTransport(vars Vars) ([]Constraint, error) {
	s, err := newScope(vars)
	if err != nil {
		return nil, err
	}
	var velocity []string
	for _, a := range s.space {
		velocity = append(velocity, "v"+s.Axes[a])
	}
	u := s.Fields[0]
	return AdvectionDiffusionReaction(velocity, "alpha", "r*"+u+" - s*"+u+"^2")(vars)
}

// Register adds a factory under a name that is not yet taken.
func Register(name string, factory Factory) error {
	registry.Lock()
	defer registry.Unlock()
	switch {
	case name == "" || factory == nil:
		return invalid("cannot register %q: a name and a factory are both needed", name)
	case registry.factories[name] != nil:
		return invalid("%q is already registered", name)
	}
	registry.factories[name] = factory
	return nil
}

// Lookup returns the factory of that name.
func Lookup(name string) (Factory, error) {
	registry.RLock()
	defer registry.RUnlock()
	if f := registry.factories[name]; f != nil {
		return f, nil
	}
	names := sortedKeys(registry.factories)
	return nil, invalid("%q is not one of the registered names %q%s", name, names, suggestion(name, names))
}

// Registered returns the names in the registry, sorted.
func Registered() []string {
	registry.RLock()
	defer registry.RUnlock()
	return sortedKeys(registry.factories)
}

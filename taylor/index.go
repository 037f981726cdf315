package taylor

// MaxAxes is the largest number of axes, time included.
const MaxAxes = 4

// MaxOrder is the highest order of derivative that an equation may name.
const MaxOrder = 4

// Index is a multi-index: how often to differentiate along each axis, or the
// degree of a basis polynomial along each. The zero Index is the value itself.
type Index [MaxAxes]uint8

// Along returns the Index that differentiates once along each listed axis.
func Along(axes ...int) Index {
	var m Index
	for _, a := range axes {
		m[a]++
	}
	return m
}

// Order returns the total order of m.
func (m Index) Order() int {
	return int(m[0]) + int(m[1]) + int(m[2]) + int(m[3])
}

// Plus returns the Index that differentiates by m and then by n.
func (m Index) Plus(n Index) Index {
	for a := range m {
		m[a] += n[a]
	}
	return m
}

// Indices lists the multi-indices of total order up to degree over the given
// number of axes, in lexicographic order: the last axis varies fastest.
func Indices(axes, degree int) []Index {
	list := []Index{{}}
	for a := range axes {
		var longer []Index
		for _, m := range list {
			for k := range degree - m.Order() + 1 {
				m[a] = uint8(k)
				longer = append(longer, m)
			}
		}
		list = longer
	}
	return list
}

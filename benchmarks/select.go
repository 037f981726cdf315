package main

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// selected returns, in their order, the items whose names match a list of patterns
// between commas. An empty list selects all.
func selected[T any](items []T, name func(T) string, patterns string) ([]T, error) {
	if strings.TrimSpace(patterns) == "" {
		return items, nil
	}
	var names, wanted []string
	for _, item := range items {
		names = append(names, name(item))
	}
	for pattern := range strings.SplitSeq(patterns, ",") {
		before := len(wanted)
		for _, n := range names {
			// A malformed pattern matches nothing, and is reported as such.
			if ok, _ := path.Match(strings.ToLower(strings.TrimSpace(pattern)), strings.ToLower(n)); ok {
				wanted = append(wanted, n)
			}
		}
		if len(wanted) == before {
			return nil, fmt.Errorf("%q is none of %s", pattern, strings.Join(names, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !slices.Contains(wanted, name(item)) }), nil
}

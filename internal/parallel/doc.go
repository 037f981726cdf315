// Package parallel shares the library's own loops among cores, within the caller's limit.
package parallel

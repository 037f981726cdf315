// Package sample stores readings and finds those near a point.
//
// A Set is immutable: adding or removing gives a new Set that shares most of its
// storage with the old one, so readers need no lock. It is a short list of flat
// k-d trees of geometrically falling size, which keeps single adds cheap and
// time-ordered ones balanced. The order in which a Set yields readings depends
// on its history; sort by [Compare] wherever order could affect an answer.
package sample

// Package flux holds what each Flux release accepts and does, as embedded data.
package flux

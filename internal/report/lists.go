package report

import "slices"

// groupBy gathers the items with equal keys, in the order in which each key first comes.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	places := map[K]int{}
	for _, item := range items {
		i, known := places[key(item)]
		if !known {
			i, places[key(item)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func distinct(texts []string) []string {
	return mapped(groupBy(texts, func(text string) string { return text }), func(group []string) string { return group[0] })
}

func thoseFirst[T any](items []T, test func(T) bool) []T {
	return append(those(items, test), those(items, func(item T) bool { return !test(item) })...)
}

func those[T any](items []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) })
}

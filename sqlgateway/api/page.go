package api

import "sluice/control/store"

// Paging asks for one page of a list.
type Paging struct {
	Limit  int    `query:"limit" doc:"The most items to return: 100 unless given, and at most 1000."`
	Cursor string `query:"cursor" doc:"The next of the page before."`
}

// Sublist asks for a page of what belongs to one object, such as a job's runs.
type Sublist struct {
	ID string `json:"-" path:"id"`
	Paging
}

// Page is part of a list.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty" doc:"The cursor of the next page; absent on the last."`
}

// PageOf returns a page of items that are in memory, in the order of their unique keys.
func PageOf[T any](items []T, p Paging, key func(T) string) (Page[T], error) {
	page, err := store.PageOf(items, store.Paging(p), key)
	return Page[T](page), err
}

// PageAt returns a page of items that keep their places, since the list only grows at its end.
func PageAt[T any](items []T, p Paging) (Page[T], error) {
	page, err := store.PageAt(items, store.Paging(p))
	return Page[T](page), err
}

// MapPage turns a page of the store's rows into a response.
func MapPage[Row, T any](page store.Page[Row], convert func(Row) T) Page[T] {
	return Page[T]{Items: Map(page.Items, convert), Next: page.Next}
}

// Map converts each item. The result is never nil, so that JSON shows an empty list as [].
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

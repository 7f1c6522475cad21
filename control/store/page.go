package store

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"sluice/internal/base/fault"
)

const (
	defaultPageSize = 100
	// MaxPageSize is the most items that a page has.
	MaxPageSize = 1000
)

// Paging asks for one page of a list.
type Paging struct {
	Limit  int
	Cursor string
}

// Page is part of a list.
type Page[T any] struct {
	Items []T
	Next  string
}

// bounds returns the size of the page, and the key of the item before it.
func (p Paging) bounds() (int, string, error) {
	if p.Limit < 0 || p.Limit > MaxPageSize {
		return 0, "", fault.Invalid.New("limit must be between 1 and %d", MaxPageSize)
	}
	after, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	if err != nil {
		return 0, "", fault.Invalid.New("cursor must be the \"next\" of an earlier page")
	}
	return cmp.Or(p.Limit, defaultPageSize), string(after), nil
}

func cut[T any](items []T, size int, key func(T) string) Page[T] {
	if len(items) <= size {
		return Page[T]{Items: append([]T{}, items...)}
	}
	return Page[T]{Items: items[:size], Next: base64.RawURLEncoding.EncodeToString([]byte(key(items[size-1])))}
}

// PageOf returns a page of items that are in memory, in the order of their unique keys.
func PageOf[T any](items []T, p Paging, key func(T) string) (Page[T], error) {
	size, after, err := p.bounds()
	if err != nil {
		return Page[T]{}, err
	}
	rest := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return key(item) <= after })
	slices.SortFunc(rest, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
	return cut(rest, size, key), nil
}

// PageAt returns a page of items that keep their places, since the list only grows at its end.
func PageAt[T any](items []T, p Paging) (Page[T], error) {
	places := make([]int, len(items))
	for i := range places {
		places[i] = i
	}
	chosen, err := PageOf(places, p, func(i int) string { return fmt.Sprintf("%010d", i) })
	page := Page[T]{Items: []T{}, Next: chosen.Next}
	for _, i := range chosen.Items {
		page.Items = append(page.Items, items[i])
	}
	return page, err
}

// newestFirst reads a page. It seeks by key, so rows that come and go shift nothing.
func newestFirst[T any](query *gorm.DB, p Paging, key func(*T) string) (Page[*T], error) {
	size, after, err := p.bounds()
	if err != nil {
		return Page[*T]{}, err
	}
	if after != "" {
		query = query.Where("id < ?", after)
	}
	var rows []*T
	err = query.Order("id DESC").Limit(size + 1).Find(&rows).Error
	return cut(rows, size, key), err
}

package catalog_test

import (
	"slices"
	"testing"

	"sluice/catalog"
)

func TestALayerHidesOnlyItsOwnNames(t *testing.T) {
	table := func(name, comment string) *catalog.Object {
		return &catalog.Object{ID: catalog.TableID("c", "d", name), Comment: comment}
	}
	base := catalog.NewSnapshot([]*catalog.Object{table("a", "old a"), table("b", "old b")})
	both := catalog.NewSnapshot([]*catalog.Object{table("b", "new b"), table("c", "new c")}).Over(base)

	id := catalog.TableID("c", "d", "a")
	listed, err := both.List(id.Space, id.Parent())
	if err != nil {
		t.Fatal(err)
	}
	var comments []string
	for _, o := range listed {
		comments = append(comments, o.Comment)
		if got, err := both.Get(o.ID); got != o || err != nil {
			t.Errorf("%s is listed, and Get gives %v, %v", o.Comment, got, err)
		}
	}
	slices.Sort(comments)
	if want := []string{"new b", "new c", "old a"}; !slices.Equal(comments, want) {
		t.Errorf("the list is %v, want %v", comments, want)
	}
}

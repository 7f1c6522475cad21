package fn

import "sluice/internal/data/vec"

// Kernel appends one result for each row to out, which is empty. It is called from one goroutine,
// so it may keep buffers between calls.
type Kernel func(in *Rows, out *vec.Vector) error

// Rows is the input of a kernel.
type Rows struct {
	N int
	// Args have N rows each. A keyword's is nil.
	Args []*vec.Vector
	// Skip is a bitmap of the rows whose result nobody reads: those with a NULL argument, and those
	// that a CASE or an AND has ruled out. Their arguments are arbitrary. A kernel may give anything
	// for them, and must not fail on them. The bitmap may be shorter than N.
	Skip []uint64
}

// Skips reports whether row i is in Skip.
func (r *Rows) Skips(i int) bool {
	word := i >> 6
	return word < len(r.Skip) && r.Skip[word]>>(i&63)&1 != 0
}

// always is the Prepare of a kernel that needs no preparation and keeps no state.
func always(k Kernel) func(*Call) (Kernel, error) {
	return func(*Call) (Kernel, error) { return k, nil }
}

// results sizes a vector of a fixed layout, and returns its rows to be filled in.
func results[R vec.Fixed](in *Rows, out *vec.Vector) []R {
	out.Resize(in.N)
	return vec.Values[R](out)
}

// map1 makes a kernel from a function that cannot fail, whatever its argument.
func map1[A, R vec.Fixed](f func(A) R) Kernel {
	return func(in *Rows, out *vec.Vector) error {
		dst := results[R](in, out)
		for i, a := range vec.Values[A](in.Args[0]) {
			dst[i] = f(a)
		}
		return nil
	}
}

// map2 is map1 for two arguments.
func map2[A, B, R vec.Fixed](f func(A, B) R) Kernel {
	return func(in *Rows, out *vec.Vector) error {
		dst := results[R](in, out)
		b := vec.Values[B](in.Args[1])
		for i, a := range vec.Values[A](in.Args[0]) {
			dst[i] = f(a, b[i])
		}
		return nil
	}
}

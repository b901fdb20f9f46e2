package rows

import (
	"errors"
	"fmt"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"candor/import/jsonscan"
)

// This file turns columns back into nested values. Parquet keeps only the leaves,
// and with each value two levels: how much of its path is there, and which list on
// that path it goes on with.

// A field is a node of the schema.
type field struct {
	*format.SchemaElement
	children            []*field
	firstLeaf, endLeaf  int
	definition, repeats int // its levels, when it is there
}

const maxSchemaDepth = 100

// readSchema builds the tree that a footer lists depth first.
func readSchema(elements []format.SchemaElement) (*field, error) {
	leaves := 0
	var read func(parent *field, depth int) *field
	read = func(parent *field, depth int) *field {
		if len(elements) == 0 || depth > maxSchemaDepth || leaves > MaxColumns {
			return nil
		}
		f := &field{SchemaElement: &elements[0], firstLeaf: leaves}
		elements = elements[1:]
		if parent != nil {
			f.definition, f.repeats = parent.definition, parent.repeats
			if f.is(format.Optional) || f.is(format.Repeated) {
				f.definition++
			}
			if f.is(format.Repeated) {
				f.repeats++
			}
		}
		for range f.NumChildren.V {
			child := read(f, depth+1)
			if child == nil {
				return nil
			}
			if child.endLeaf > child.firstLeaf { // a group with no fields has no values
				f.children = append(f.children, child)
			}
		}
		if f.NumChildren.V == 0 && f.Type.Valid {
			leaves++
		}
		f.endLeaf = leaves
		return f
	}
	if root := read(nil, 0); root != nil && leaves > 0 {
		return root, nil
	}
	return nil, errors.New("its schema is incomplete, or has no columns or too many")
}

func (f *field) is(repetition format.FieldRepetitionType) bool {
	return f.RepetitionType.Valid && f.RepetitionType.V == repetition
}

func (f *field) converted(to deprecated.ConvertedType) bool {
	return f.ConvertedType.Valid && f.ConvertedType.V == to
}

// repeatedChild returns the repeated field that a list or a map wraps, or nil.
func (f *field) repeatedChild() *field {
	if len(f.children) == 1 && f.children[0].is(format.Repeated) {
		return f.children[0]
	}
	return nil
}

func (f *field) isList() bool {
	_, logical := f.LogicalType.Value.(*format.ListType)
	return (logical || f.converted(deprecated.List)) && f.repeatedChild() != nil
}

func (f *field) isMap() bool {
	_, logical := f.LogicalType.Value.(*format.MapType)
	pair := f.repeatedChild()
	return (logical || f.converted(deprecated.Map) || f.converted(deprecated.MapKeyValue)) &&
		pair != nil && len(pair.children) == 2 && pair.children[0].children == nil
}

// absent reports whether a field is null, or an empty list, and if so steps over it.
func (p *Parquet) absent(f *field) bool {
	if p.peek(f.firstLeaf).DefinitionLevel() >= f.definition && p.err == nil {
		return false
	}
	for leaf := f.firstLeaf; leaf < f.endLeaf; leaf++ {
		p.take(leaf)
	}
	return true
}

// writeObject leaves out null fields below the top. A file has one schema for all
// its rows, so each message, say, has every key that any message has.
func (p *Parquet) writeObject(f *field, top bool) {
	p.out.ObjStart()
	for _, child := range f.children {
		if child.is(format.Repeated) || !p.absent(child) {
			p.out.FieldStart(child.Name)
			p.writeField(child)
		} else if top {
			p.out.FieldStart(child.Name)
			p.out.Null()
		}
	}
	p.out.ObjEnd()
}

func (p *Parquet) writeField(f *field) {
	switch {
	case f.is(format.Repeated):
		p.out.ArrStart()
		p.repeat(f, func() { p.writeValue(f) })
		p.out.ArrEnd()
	case p.absent(f):
		p.out.Null()
	default:
		p.writeValue(f)
	}
}

// writeValue writes one value of a field that is there.
func (p *Parquet) writeValue(f *field) {
	switch each := f.repeatedChild(); {
	case f.children == nil:
		p.writeLeaf(f, p.take(f.firstLeaf))
	case f.isMap():
		p.out.ObjStart()
		p.repeat(each, func() {
			p.out.FieldStart(p.take(each.firstLeaf).String())
			p.writeField(each.children[1])
		})
		p.out.ObjEnd()
	case !f.isList():
		p.writeObject(f, false)
	case len(each.children) != 1 || each.Name == "array" || strings.HasSuffix(each.Name, "_tuple"):
		p.writeField(each) // older writers put no wrapper around each element
	default:
		p.out.ArrStart()
		p.repeat(each, func() { p.writeField(each.children[0]) })
		p.out.ArrEnd()
	}
}

// repeat calls write for each value of a repeated field.
func (p *Parquet) repeat(f *field, write func()) {
	if p.absent(f) {
		return
	}
	for count := 1; p.err == nil; count++ {
		write()
		if count > jsonscan.MaxElements {
			p.err = jsonscan.ErrTooWide
		}
		if next, ok := p.columns[f.firstLeaf].peek(); !ok || next.RepetitionLevel() < f.repeats {
			return
		}
		p.makeRoom(0)
	}
}

// maxParquetRow bounds a row as JSON. A few bytes of a file can stand for far more.
const maxParquetRow = 64 << 20

var errLongParquetRow = fmt.Errorf("the row is larger than the limit of %d MB", maxParquetRow>>20)

// makeRoom reports whether the row can take n more bytes.
func (p *Parquet) makeRoom(n int) bool {
	if len(p.out.Bytes())+n > maxParquetRow && p.err == nil {
		p.err = errLongParquetRow
	}
	return p.err == nil
}

// Command baskets generates the bundled example: synthetic shopping baskets in
// which the products of one shelf are substitutes, and so repel each other.
// It writes baskets.parquet and test.parquet to the current folder.
package main

//go:generate go run .

import (
	"bytes"
	"errors"
	"log"
	"math"
	"math/rand/v2"
	"os"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/schema"
)

// A shelf is a block of the kernel L = QSQ. Its products are all as alike as
// similarity says, and unlike those of any other shelf.
type shelf struct {
	similarity float64
	products   []product
}

type product struct {
	label string
	odds  float64 // L_ii, the square of its quality
}

func shop() []shelf {
	return []shelf{
		{0.90, []product{{"bread", 0.70}, {"baguette", 0.35}, {"bagels", 0.20}}},
		{0.95, []product{{"butter", 0.45}, {"margarine", 0.25}}},
		{0.90, []product{{"milk", 0.80}, {"oat-milk", 0.25}, {"soy-milk", 0.15}}},
		{0.80, []product{{"coffee", 0.45}, {"tea", 0.35}, {"cocoa", 0.12}}},
		{0.85, []product{{"pasta", 0.40}, {"rice", 0.30}, {"noodles", 0.18}}},
		{0.70, []product{{"apples", 0.50}, {"pears", 0.22}, {"bananas", 0.55}}},
		{0.90, []product{{"cola", 0.30}, {"lemonade", 0.20}}},
		{0.85, []product{{"jam", 0.22}, {"honey", 0.16}}},
		{0, []product{{"eggs", 0.45}, {"salt", 0.08}, {"soap", 0.10}}},
	}
}

// draw adds the shelf's part of a basket. Shelves are independent, and each is
// small enough to weigh all its subsets A by det L_A.
func (s shelf) draw(r *rand.Rand, basket []string) []string {
	var chosen []string
	var total float64
	for mask := range 1 << len(s.products) {
		var labels []string
		minor := 1.0
		for i, p := range s.products {
			if mask>>i&1 == 1 {
				labels, minor = append(labels, p.label), minor*p.odds
			}
		}
		others := float64(len(labels) - 1)
		minor *= math.Pow(1-s.similarity, others) * (1 + others*s.similarity) // det S_A
		if total += minor; r.Float64()*total < minor {
			chosen = labels
		}
	}
	return append(basket, chosen...)
}

// baskets draws n baskets. A till never sees an empty one.
func baskets(n int, seed uint64) [][]string {
	r := rand.New(rand.NewPCG(seed, 0))
	var all [][]string
	for len(all) < n {
		var basket []string
		for _, s := range shop() {
			basket = s.draw(r, basket)
		}
		if len(basket) > 0 {
			all = append(all, basket)
		}
	}
	return all
}

// encode returns a Parquet file with one column, "items", of lists of text.
func encode(baskets [][]string) ([]byte, error) {
	required := parquet.Repetitions.Required
	label := schema.MustPrimitive(schema.NewPrimitiveNodeLogical("items", required, schema.StringLogicalType{}, parquet.Types.ByteArray, -1, -1))
	root := schema.MustGroup(schema.NewGroupNode("schema", required, schema.FieldList{schema.MustGroup(schema.ListOf(label, required, -1))}, -1))

	var labels []parquet.ByteArray
	var defined, repeated []int16
	for _, basket := range baskets {
		for i, label := range basket {
			labels, defined, repeated = append(labels, []byte(label)), append(defined, 1), append(repeated, int16(min(i, 1)))
		}
	}
	var out bytes.Buffer
	w := file.NewParquetWriter(&out, root, file.WithWriterProps(parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy))))
	group := w.AppendRowGroup()
	column, err := group.NextColumn()
	if err != nil {
		return nil, err
	}
	_, err = column.(*file.ByteArrayColumnChunkWriter).WriteBatch(labels, defined, repeated)
	err = errors.Join(err, column.Close(), group.Close(), w.Close())
	return out.Bytes(), err
}

// files returns the baskets of each bundled file.
func files() map[string][][]string {
	return map[string][][]string{"baskets.parquet": baskets(8000, 1), "test.parquet": baskets(2000, 2)}
}

func main() {
	for name, baskets := range files() {
		content, err := encode(baskets)
		if err == nil {
			err = os.WriteFile(name, content, 0o666)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

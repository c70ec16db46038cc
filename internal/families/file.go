package families

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dppfit/dppfit/internal/archive"
	"github.com/dppfit/dppfit/internal/family"
)

// Pack adds columns such as "NAME1.weight" and "NAME1.kernel.entries" to a file. Nil adds none.
func Pack(file *archive.Contents, name string, p family.Params) error {
	if p == nil {
		return nil
	}
	for i, r := range p.Records() {
		// A file that cannot be loaded must not replace one that can.
		if err := checkFinite(r); err != nil {
			return err
		}
		prefix := name + strconv.Itoa(i+1)
		file.Texts[prefix+".family"] = r.Family
		file.Arrays[prefix+".weight"] = []float64{r.Weight}
		file.Arrays[prefix+".weight_by_size"] = r.BySize
		addPrefixed(file.Arrays, prefix+".kernel.", r.Arrays)
		addPrefixed(file.Texts, prefix+".kernel.", r.Texts)
	}
	return nil
}

// Unpack is the inverse of Pack, bit for bit.
func Unpack(file *archive.Contents, name string) (family.Params, error) {
	var all family.Params
	for i := 1; file.Texts[name+strconv.Itoa(i)+".family"] != ""; i++ {
		p, err := unpackRecord(file, name+strconv.Itoa(i))
		if err != nil {
			return nil, err
		}
		if i == 1 {
			all = p
			continue
		}
		earlier, _ := all.(family.Kernels)
		next, _ := p.(family.Kernels)
		if earlier == nil || next == nil {
			return nil, errors.New("a component of the mixture is not a kernel")
		}
		all = slices.Concat(earlier, next)
	}
	return all, nil
}

func unpackRecord(file *archive.Contents, prefix string) (family.Params, error) {
	weight := file.Arrays[prefix+".weight"]
	if len(weight) != 1 {
		return nil, fmt.Errorf("%s has no weight", prefix)
	}
	r := family.Record{
		Family: file.Texts[prefix+".family"], Weight: weight[0], BySize: file.Arrays[prefix+".weight_by_size"],
		Arrays: withPrefix(file.Arrays, prefix+".kernel."), Texts: withPrefix(file.Texts, prefix+".kernel."),
	}
	if err := checkFinite(r); err != nil {
		return nil, err
	}
	f, err := stored(r.Family)
	if err != nil {
		return nil, err
	}
	return f.Decode(r)
}

func checkFinite(r family.Record) error {
	for name, values := range r.Arrays {
		for _, v := range values {
			if math.IsNaN(v) || math.IsInf(v, 0) {
				return fmt.Errorf("the kernel's %s are not all finite", name)
			}
		}
	}
	return nil
}

func addPrefixed[V any](columns map[string]V, prefix string, values map[string]V) {
	for key, value := range values {
		columns[prefix+key] = value
	}
}

func withPrefix[V any](columns map[string]V, prefix string) map[string]V {
	values := map[string]V{}
	for column, value := range columns {
		if key, ok := strings.CutPrefix(column, prefix); ok {
			values[key] = value
		}
	}
	return values
}

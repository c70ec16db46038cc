package source

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dppfit/dppfit/data/internal/grid"
)

var errIceberg = errors.New("it is an Iceberg table, whose files may hold deleted rows; export the table as plain Parquet")

// Files returns the path itself or, for a folder, the data files under it, and those passed over.
func Files(path string) (files, ignored []string, err error) {
	if info, err := os.Stat(path); path == Stdin || err != nil || !info.IsDir() {
		return []string{path}, nil, nil // opening it reports the error
	}
	if beside, _ := fs.Glob(os.DirFS(filepath.Join(path, "..")), "metadata/*.metadata.json"); beside != nil && filepath.Base(path) == "data" {
		return nil, nil, fmt.Errorf("%s: %w", path, errIceberg)
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(at string, entry fs.DirEntry, err error) error {
		switch name := filepath.Base(at); {
		case err != nil || at == ".":
			return err
		case name == "_delta_log" || name == ".hoodie":
			return fmt.Errorf("its files may hold deleted rows, which only %s tells apart; export the table as plain Parquet", name)
		case strings.Contains(name, ".metadata.json") && filepath.Base(filepath.Dir(filepath.Join(path, at))) == "metadata":
			return errIceberg
		case strings.IndexAny(name, "._") != 0 || entry.IsDir() && strings.Contains(name, "="):
			if !entry.IsDir() {
				files = append(files, filepath.Join(path, at))
			}
		case entry.IsDir():
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	// Beside columnar files, the others describe them.
	hasColumnar := slices.ContainsFunc(files, isColumnar)
	files = slices.DeleteFunc(files, func(file string) bool {
		name := strings.ToLower(filepath.Base(file))
		ignore := hasColumnar && !isColumnar(file) || strings.HasPrefix(name, "readme") || strings.HasPrefix(name, "licen") || strings.HasSuffix(name, ".md")
		if ignore {
			ignored = append(ignored, file)
		}
		return ignore
	})
	if len(files) == 0 {
		return nil, nil, fmt.Errorf("%s: the folder holds no data files", path)
	}
	return files, ignored, nil
}

func isColumnar(path string) bool {
	return slices.Contains([]string{".parquet", ".parq", ".pq", ".arrow", ".arrows", ".feather", ".ipc"}, strings.ToLower(filepath.Ext(path)))
}

// Partition returns the keys and values of the folders named key=value on the way from root to a file.
func Partition(root, file string) (keys, values []string) {
	folders, _ := filepath.Rel(root, filepath.Dir(file))
	for folder := range strings.SplitSeq(folders, string(filepath.Separator)) {
		if key, value, isKey := strings.Cut(folder, "="); isKey {
			if plain, err := url.PathUnescape(value); err == nil {
				value = strings.TrimPrefix(plain, "__HIVE_DEFAULT_PARTITION__")
			}
			keys, values = append(keys, key), append(values, value)
		}
	}
	return keys, values
}

// AddPartition gives a Parquet or Arrow table a column for each key that it lacks.
func AddPartition(table *grid.Table, keys, values []string) {
	if table.Columns() == nil || table.Lines {
		return
	}
	p := &partitioned{Reader: table.Reader, columns: slices.Clone(table.Columns())}
	for k, key := range keys {
		if !slices.ContainsFunc(p.columns, func(c grid.Column) bool { return c.Name == key }) {
			p.columns = append(p.columns, grid.Column{Name: key, Aside: true})
			p.keys = append(p.keys, grid.Cell{Value: grid.TextOf(values[k])})
		}
	}
	if p.keys != nil {
		table.Reader = p
	}
}

type partitioned struct {
	grid.Reader
	columns []grid.Column
	keys    []grid.Cell
	stored  []int
	row     grid.Row
}

func (p *partitioned) Columns() []grid.Column { return p.columns }

func (p *partitioned) Next(wanted []int) (*grid.Row, error) {
	p.stored = p.stored[:0]
	for _, c := range wanted {
		if c < len(p.columns)-len(p.keys) {
			p.stored = append(p.stored, c)
		}
	}
	row, err := p.Reader.Next(p.stored)
	if err != nil {
		return nil, err
	}
	p.row.Number, p.row.Cells = row.Number, append(append(p.row.Cells[:0], row.Cells...), p.keys...)
	return &p.row, nil
}

// IsPart reports whether a file is named as one of the pieces that a table is written in.
func IsPart(file string) bool {
	name := filepath.Base(file)
	return strings.HasPrefix(name, "part") || strings.HasPrefix(name, "data_") || strings.HasPrefix(name, "data-")
}

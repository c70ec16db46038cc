package data_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/data"
)

func namesOf(t *testing.T, content, column string) (map[string]string, error) {
	path := filepath.Join(t.TempDir(), "names.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return data.ReadNames(t.Context(), data.NameOptions{Column: column}, path)
}

func TestNamesAsUsersSaveThem(t *testing.T) {
	want := map[string]string{"007": "Green tea", "8A": "Jam, red"}
	for content, column := range map[string]string{
		"item,name\n007,Green tea\n8A,\"Jam, red\"\n9,\n":                                                         "",
		"007\tGreen tea\n8A\tJam, red\n":                                                                          "",
		"\ufeffOur range\r\n\r\nSKU;Bezeichnung\r\n007; Green  tea \r\n\r\n8A;Jam, red\r\n":                       "",
		"Product Name;aisle;Product ID\nGreen tea;1;007\nJam, red;2;8A\n":                                         "",
		";id;title\n0;007;Green tea\n1;8A;Jam, red\n":                                                             "",
		"code;price;text\n007;1;Green tea\n8A;2;Jam, red\n":                                                       "TEXT",
		"007;1;Green tea\n8A;2;Jam, red\n":                                                                        "3",
		"InvoiceNo;StockCode;Description\n1;007;lost\n1;8A;Jam, red\n2;007;Green tea\n3;007;Green tea\n4;007;?\n": "",
	} {
		if got, err := namesOf(t, content, column); err != nil || !maps.Equal(got, want) {
			t.Errorf("%q gives %q, %v", content, got, err)
		}
	}
}

func TestDoubtfulNamesAreRefused(t *testing.T) {
	for _, c := range []struct{ content, column, want string }{
		{"item,name,description\n1,a,b\n", "", `["item" "name" "description"] holds the names`},
		{"item,name\n1,a\n", "title", "must be one of them"},
		{"item,name\n1,a\n", "3", "must be one of them"},
		{"tea\njam\n", "", "two columns"},
		{"item,name\n", "", "no names"},
		{"item,name\n1,a\n2,jam,red\n3,b\n", "", "3"},
		{"", "", "names.csv"},
	} {
		if got, err := namesOf(t, c.content, c.column); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gives %q, %v", c.content, got, err)
		}
	}
}

package data_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/internal/records"
	"github.com/dppfit/dppfit/subset"
)

// readText reads text whose lines end at "/".
func readText(text, flags string) (*subset.Table, data.Summary, error) {
	opts := options(flags)
	opts.Stdin = strings.NewReader(strings.ReplaceAll(text, "/", "\n"))
	return data.Read(context.Background(), opts, "-")
}

func TestTextAsPeopleWriteIt(t *testing.T) {
	baskets, merged := strings.Repeat("a,b/b,c,d/a/", 10), "a*10 a+b*10 b+c+d*10"
	for name, test := range map[string]struct{ text, flags, want string }{
		"one subset":               {"a,b", "", "a+b"},
		"identical subsets":        {strings.Repeat("milk,bread/", 30), "", "bread+milk*30"},
		"an item in every subset":  {strings.Repeat("a,b/a,c/a,d/a,e/a,f/", 2), "", "a+b*2 a+c*2 a+d*2 a+e*2 a+f*2"},
		"all pairs in order":       {"0,1/0,2/0,3/0,4/1,2/1,3/1,4/2,3/2,4/3,4", "", "0+1 0+2 0+3 0+4 1+2 1+3 1+4 2+3 2+4 3+4"},
		"items that are 0 and 1":   {"0,1/1/0/0,1", "", "0 1 0+1*2"},
		"items like a header":      {"item1,item2/item3,item4/item5", "", "item5 item1+item2 item3+item4"},
		"items named as columns":   {"date,fig/order,date/fig", "", "fig date+fig date+order"},
		"a rare first item":        {"caviar/" + baskets, "", "a*10 caviar a+b*10 b+c+d*10"},
		"letters and spaces":       {"a b/a c/a", "", "a a+b a+c"},
		"words and spaces":         {"milk jam/jam/milk/jam tea/tea", "", "jam milk tea jam+milk jam+tea"},
		"bars":                     {"a|b/c", "", "c a+b"},
		"bars inside labels":       {"x|a,y|b/y|b,x|a/x|a/z|c,x|a,y|b/y|b,z|c/x|a,z|c,y|b", "", "x|a x|a+y|b*2 y|b+z|c x|a+y|b+z|c*2"},
		"sorted by size":           {strings.Repeat("a/", 40_000) + "a;b/b;c", "", "a*40000 a+b b+c"},
		"sorted, with spaces":      {strings.Repeat("1/", 400) + "1 2/2 3", "", "1*400 1+2 2+3"},
		"carriage returns":         {"a,b\rc\r\nd\r\r\n", "", "c d a+b"},
		"a Markdown fence":         {"```csv/a,b/c/```", "", "c a+b"},
		"JSON in a fence":          {"```json/{\"items\": [\"a\"]}/```/", "", "a"},
		"Excel's hint":             {"sep=;/a,b;c/c", "", "c a,b+c"},
		"Spark's escapes":          {`"12\" pizza",a/a`, "", `a 12" pizza+a`},
		"a bare quotation mark":    {`12" pizza,a/a`, "", `a 12" pizza+a`},
		"a label in brackets":      {"[new] a,b/b", "", "b [new] a+b"},
		"R's missing values":       {`"V1","V2"/"a",NA/"NA","a"`, "", "a NA+a"},
		"floats from pandas":       {"0,1,2/7,8.0,/8,7.0,9.0", "", "7+8 7+8+9"},
		"a header in any order":    {"Item 2,Item 1/a,b/,c", "", "c a+b"},
		"a title":                  {"March baskets//" + baskets, "", merged},
		"a title above numbers":    {"Sales, March/1,2,3/2/3,1", "", "2 1+3 1+2+3"},
		"comments":                 {"# exported/# by hand/" + baskets, "", merged},
		"a header of one word":     {"items/" + baskets, "", merged},
		"blank lines kept":         {"a,b//a", "--keep-empty", " a a+b"},
		"a header that is data":    {"order,item/a,b", "--header no", "a+b item+order"},
		"an id before the items":   {"basket,items/1,a,b/2,c", "", "c a+b"},
		"items in one cell":        {"id,items/1,a|b/2,c", "", "c a+b"},
		"cells beside a customer":  {"customer,items/1,a|b/1,c/2,a|c", "", "c a+b a+c"},
		"lines in quotes":          {`"a,b"/"b,c"/a`, "", "a a+b b+c"},
		"printed tuples":           {"items/(1, 2)/(3,)/()", "", " 3 1+2"},
		"NumPy's lists":            {`,items/0,[1 2]/1,"[np.int64(3), np.int64(4)]"/2,['a b' 'c']`, "", "1+2 3+4 a b+c"},
		"PostgreSQL's arrays":      {`id,tags/1,"{a,""b c""}"/2,{}/3,`, "", " a+b c"},
		"counts":                   {"items;n/[1, 2];2/[2, 1];0,5/[3];0", "--weight-column N", "1+2*2.5"},
		"long, with a title":       {"Orders/Exported 2026-03-21//Basket ID;SKU/1;a/2;a/1;b/Total;", "", "a a+b"},
		"long, joined":             {"order,item/1,a/1,b/2,c/order,item/3,a/3,c", "", "c a+b a+c"},
		"long, an empty subset":    {"order,item/1,/2,a/(2 rows)", "", " a"},
		"long, a name as an item":  {"order_id,product/1,product/1,tea/2,jam/2,tea", "", "jam+tea product+tea"},
		"long, by the index":       {",item/0,a/0,b/1,c", "", "c a+b"},
		"long, with counts":        {"order,item,n/1,a,3/1,b,3/2,a,1", "--weight-column n", "a a+b*3"},
		"long, by numbers":         {"Till/x,1,a/x,1,b/y,2,a", "--id-column 2 --column 3", "a a+b"},
		"one-hot crosses":          {"a,b,c/x,,x/,X,", "", "b a+c"},
		"one-hot with an id":       {"id,a,b/T1,yes,no/T2,no,no", "", " a"},
		"one-hot from R":           {`"a" "b"/"1" TRUE FALSE/"2" TRUE TRUE`, "--separator space", "a a+b"},
		"one-hot without names":    {"0,1,1/1,0,0", "", "1 2+3"},
		"a cross-tabulation":       {"order,a,b/1,2,0/2,1,3", "--layout onehot", "a a+b"},
		"dummies by id":            {"order,a,b/1,1,0/1,0,1/2,1,0", "--id-column order", "a a+b"},
		"JSON with nulls":          {`null/[7, "7", 7.0, null, " "]/[]/["007"]`, "", " 007 7"},
		"a JSON document":          {`[/ {"id": 1,/  "items": ["a",/"b"]},/ {"items": []}/]`, "", " a+b"},
		"JSON as Python writes it": {`{"items": ["a", NaN], "price": Infinity}`, "", "a"},
		"JSON, long":               {`{"order": 1, "item": "a"}/{"item": "b", "order": 1}`, "", "a+b"},
		"edges":                    {"graph,source,target/1,a,b/1,b,a/2,,/3,c,b/3,a,b", "", " a--b a--b+b--c"},
		"one graph":                {"1 2/2 3", "--network", "1--2+2--3"},
		"edges by name":            {"p,q,r/a,b,x/c,b,y", "--edge-columns q,p", "a--b+b--c"},
		"lists of edges":           {`["b--a"]/["a--b", "b--c"]`, "--network", "a--b a--b+b--c"},
	} {
		table, _, err := readText(test.text, test.flags)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := strings.Join(show(table), " "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func lines(n int, line func(i int) string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(line(i) + "/")
	}
	return all.String()
}

func TestDoubtAndBadInputAreRefused(t *testing.T) {
	baskets := strings.Repeat("a,b/b,c,d/a/", 10)
	for name, test := range map[string]struct{ text, flags, want string }{
		"long without a header":   {lines(30, func(i int) string { return fmt.Sprint(i/3, ",", i*7%11) }), "", "Options.IDColumn"},
		"long, shuffled":          {lines(60, func(i int) string { return fmt.Sprint(100+i*7%20, ",", i%9) }), "", "Options.IDColumn"},
		"long, short":             {"1,a/1,b/2,a", "", "Options.IDColumn"},
		"ids before the items":    {lines(30, func(i int) string { return fmt.Sprint("T", i, ",a", strings.Repeat(",b", i%2)) }), "", `Options.IDColumn "1"`},
		"a till with a title":     {"Transactions/" + lines(9, func(i int) string { return fmt.Sprint("21.03.2026,", i/2, ",a") }), "", "which columns"},
		"counts of items":         {"item,quantity/a,1/b,2/c,1", "", "which columns"},
		"an unknown header":       {"first,second,third/" + baskets, "", `Options.Header "yes"`},
		"a title without a gap":   {"All baskets of March/" + baskets, "", "Options.Skip 1"},
		"labels with spaces":      {"whole milk/rye bread", "", "Options.Separator"},
		"a matrix of counts":      {"0,0,2,1/3,0,0,0/0,1,0,0", "", `Options.Layout "onehot"`},
		"dummies of a long table": {"order,a,b/1,1,0/1,0,1/2,1,0", "", `Options.IDColumn "order"`},
		"a stray one-hot cell":    {"a,b/" + strings.Repeat("0,1/1,1/", 20) + "1,oops", "", `line 42: column "b": "oops"`},
		"a stray first cell":      {"a,b/oops,1/" + strings.Repeat("0,1/1,1/", 20), "", `line 2: column "a"`},
		"a one-hot name twice":    {"a,b,a/0,1,1/1,1,0", "", "both named"},
		"a row of totals":         {"a,b/" + strings.Repeat("0,1/1,1/", 20) + "20,40", "", "line 42"},
		"padded lists":            {"3,-1,-1/1,2,3/2,-1,-1", "", "padding"},
		"double colons":           {"1::7::5/1::9::3", "", "Options.Separator"},
		"a title of one word":     {"Report//" + baskets, "", "Options.Skip 1"},
		"long, an unknown header": {"foo,bar/" + lines(60, func(i int) string { return fmt.Sprint("T", i/3, ",p", i%7) }), "--layout long", `Options.Header "yes"`},
		"fractions":               {"0.5,2/3", "", "fractions"},
		"rounded codes":           {"order,ean/1,4.00638E+12", "", "rounded"},
		"an unclosed quote":       {`a,b/"c,d/e`, "", "line 2: a quotation mark"},
		"a stray separator":       {"order,item/1,a/1,tea, green", "", "line 3: it has 3 cells"},
		"an item without an id":   {"order,item/1,a/,b", "", "line 3"},
		"an id that is missing":   {"order,item/" + strings.Repeat("1,a/", 20) + "NA,b", "", "no id"},
		"no such column":          {"order,item/1,a", "--column sku", `among "order", "item"`},
		"an item not listed":      {"a,b/c", "--items a,b", `line 2: column 1: "c" is not among`},
		"a negative weight":       {"items,n/[1],-1", "--weight-column n", "negative"},
		"a missing weight":        {"items,n/[1],", "--weight-column n", "missing"},
		"thousands or a fraction": {"items;n/[1];1,234", "--weight-column n", "thousands"},
		"weights that disagree":   {"order,item,n/1,a,1/1,b,2", "--weight-column n", "must agree"},
		"a shortened list":        {"items/[1 2 ... 8 9]", "", "in full"},
		"JSON that is cut":        {`["a"]/["b", "c`, "", "line 2: it ends before"},
		"a JSON array cut":        {`[["a"],/["b"]`, "", "ends before"},
		"JSON by columns":         {`{"a": {"0": true}, "b": {"0": false}}`, "", "by rows"},
		"a late one-hot key":      {strings.Repeat(`{"a": true}/`, 1500) + `{"b": true}`, "", `"b"`},
		"deep brackets":           {`{"a":` + strings.Repeat("[", 1e5) + strings.Repeat("]", 1e5) + "}", "", "limit"},
		"a loop":                  {"source,target/a,b/c,c", "", `line 3: the edge from "c" to itself`},
		"half an edge":            {"source,target/a,", "", "one node"},
		"graphs not named":        {"day,source,target/1,a,b", "", "Options.IDColumn"},
		"a workbook":              {"PK\x03\x04\x14\x00", "", "save the sheet as CSV"},
		"UTF-16 without a mark":   {"a\x00,\x00b\x00", "", "Options.Encoding"},
		"an unknown encoding":     {"a", "--encoding klingon", "unknown"},
		"a large subset":          {"a,b/" + strings.ReplaceAll(lines(100_001, func(i int) string { return fmt.Sprint(i) }), "/", ","), "", "line 2: its subset has 100001 items"},
		"a long label":            {strings.Repeat("x", 10_001), "", "limit"},
	} {
		if table, _, err := readText(test.text, test.flags); err == nil {
			t.Errorf("%s: read as %.200q", name, strings.Join(show(table), " "))
		} else if !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %q, want %q in it", name, err, test.want)
		}
	}
}

// endless is a stream of one byte.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestAnEndlessLineIsRefused(t *testing.T) {
	_, _, err := data.Read(t.Context(), data.Options{Stdin: endless('a'), Separator: ","}, "-")
	wantError(t, err, "line 1", "64 MB")
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	opts := data.Options{Stdin: endless('\n'), KeepEmpty: true}
	if _, err := data.Scan(ctx, opts, func(data.Row) error { cancel(); return nil }, "-"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSummaryCountsWhatWasLeftOut(t *testing.T) {
	_, got, err := readText(`{"items": ["a", "a", null], "n": 2}//{"items": null}/{"items": ["z"], "n": 0}/{"items": [], "n": 1}`, "--weight-column n")
	got.Files = nil
	if want := (data.Summary{Rows: 5, Subsets: 2, Blank: 2, ZeroWeight: 1, EmptyItems: 1, Repeats: 1}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, got, _ = readText("items,count/[1],5", ""); !strings.Contains(fmt.Sprint(got.Notes), `Options.WeightColumn "count"`) {
		t.Errorf("an unused count got the notes %q", got.Notes)
	}
}

func TestScanKeepsTheOrder(t *testing.T) {
	var got []string
	opts := data.Options{Stdin: strings.NewReader("order,item\nB,z\nA,y\nB,x\nB,z\n")}
	must(data.Scan(t.Context(), opts, func(r data.Row) error {
		got = append(got, fmt.Sprintf("%s %d %s", r.ID, r.Number, r.Labels))
		return nil
	}, "-"))
	if want := []string{"B 2 [z x]", "A 3 [y]"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

// folder writes files, given as name and content in turn.
func folder(t *testing.T, files ...string) string {
	root := t.TempDir()
	for ; len(files) > 0; files = files[2:] {
		path := filepath.Join(root, files[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(files[1]), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestFolders(t *testing.T) {
	items := func(labels ...string) string {
		var out strings.Builder
		w := records.NewWriter(&out, records.Parquet, records.Field{Name: "item", Type: records.Label})
		for _, label := range labels {
			_ = w.Write(label) // Close has the error
		}
		return must(&out, w.Close()).String()
	}
	for want, root := range map[string]string{
		"c a+b":     folder(t, "part-0.csv", "order,item\n1,a\n2,c", "part-1.csv", "order,item\n1,b", "part-2.csv", "", "_SUCCESS", "", ".part-0.crc", "\x00"),
		"d a+b":     folder(t, "basket=1/0.parquet", items("a", "b"), "basket=2/0.parquet", items("d"), "state.json", "{}"),
		"a--b b--c": folder(t, "monday.csv", "source,target\na,b", "tuesday.csv", "source,target\nb,c"),
	} {
		if table, _, err := data.Read(t.Context(), data.Options{}, root); err != nil || strings.Join(show(table), " ") != want {
			t.Errorf("want %s, got %v, %v", want, table, err)
		}
	}
	for want, root := range map[string]string{
		"deleted rows": folder(t, "0.parquet", items("a"), "_delta_log/0.json", "{}"),
		"basket=":      folder(t, "basket=1/0.csv", "item\na\nb"),
		"no data":      folder(t, "_SUCCESS", ""),
	} {
		_, _, err := data.Read(t.Context(), data.Options{}, root)
		wantError(t, err, want)
	}
}

func TestReadItems(t *testing.T) {
	want := []string{"tea, green", "rye bread"}
	for name, text := range map[string]string{
		"a.txt":  "tea, green\r\n\r\n rye bread ",
		"b.csv":  "\"tea, green\"\nrye bread\n",
		"c.csv":  ",Item,price\n0,\"tea, green\",1\n1,rye bread,2\n",
		"e.csv":  "Shop report,\n,\nitem,price\n\"tea, green\",1\nrye bread,2\nTotal,3\n",
		"d.json": `["tea, green", "rye bread"]`,
	} {
		got, err := data.ReadItems(t.Context(), data.Options{}, filepath.Join(folder(t, name, text), name))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

package data_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dppfit/dppfit/data"
	"github.com/dppfit/dppfit/internal/records"
	"github.com/dppfit/dppfit/subset"
)

func TestLabelsThatLookLikeSyntaxAreRead(t *testing.T) {
	for text, want := range map[string]string{
		"#go #rust/#go/#zig #go/#rust #zig/#rust": "#go #rust #go+#rust #go+#zig #rust+#zig",
		"#go,#rust/#go":                             "#go #go+#rust",
		"9:30 10:45/10:45/9:30 11:00":               "10:45 10:45+9:30 11:00+9:30",
		"9:30:00,10:45:10/9:30:00/10:45:10,9:30:00": "9:30:00 10:45:10+9:30:00*2",
		"-1 -2/3 -1/-2 3 4/4":                       "4 -1+-2 -1+3 -2+3+4",
		"std::map,std::set/std::map,fs::path":       "fs::path+std::map std::map+std::set",
		"@ann,@bo/@bo":                              "@bo @ann+@bo",
		"pen,# 10 envelope/# 10 envelope,ink":       "# 10 envelope+ink # 10 envelope+pen",
	} {
		if table, _, err := readText(text, ""); err != nil || strings.Join(show(table), " ") != want {
			t.Errorf("%s: got %v, %v", text, table, err)
		}
	}
}

func TestShortAndOddFiles(t *testing.T) {
	for name, test := range map[string]struct{ text, flags, want string }{
		"a repeated header":          {"order,item/1,a/order,item/2,b", "", "a b"},
		"a repeated series":          {"m1,m2/a,b/m1,m2/b,c", "", "a+b b+c"},
		"a repeated numeric header":  {"7,8,9/1,0,1/7,8,9/0,1,1", "", "7+9 8+9"},
		"a key of two columns":       {"m,d,item/1,12,a/11,2,b/1,12,c", "--id-column m,d --column item", "b a+c"},
		"a key with a comma":         {"m;d,x;item/1;1;a/1;2;b", "--id-column m,d,x --column item", "a b"},
		"ids as R prints them":       {"order,item/1e+05,a/100000,b/7.0,c/7,d", "", "a+b c+d"},
		"long decimal ids in JSON":   {`{"id":0.10000000000000001,"item":"a"}/{"id":0.10000000000000002,"item":"b"}`, "", "a b"},
		"a pivot table's margins":    {"order,a,b,All/1,1,0,1/2,1,1,2/All,2,1,3", "", "a a+b"},
		"lists as pandas prints":     {"id,x/1,\"array(['a', 'b'], dtype=object)\"/2,\"['c']/Categories (3, str): ['a', 'b', 'c']\"", "", "c a+b"},
		"lists by their ids":         {`{/"ann": ["a",/"b"],/"bo": [], "cy": null/}`, "", " a+b"},
		"a total of the weights":     {"items,n/a|b,2/b,3/Total,5", "--weight-column n", "b*3 a+b*2"},
		"an item called Total":       {"items,n/a|b,2/b,3/Total,4", "--weight-column n", "Total*4 b*3 a+b*2"},
		"spaces after the commas":    {"items, n/a|b, 1/b|c, 1/a, 1/c|a|d, 1", "--weight-column n", "a a+b b+c a+c+d"},
		"a row of units":             {"graph,source,target/-,,/1,a,b/1,b,c/2,a,c", "", "a--c a--b+b--c"},
		"comments that are named":    {"a,b/# week 2/c", "--comment #", "c a+b"},
		"labels that are no comment": {"a,b/# 2/c", "--comment none", "# 2 c a+b"},
	} {
		table, _, err := readText(test.text, test.flags)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := strings.Join(show(table), " "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
	for text, want := range map[string]string{
		"order,item/1,a/#REF!,b": "no id",
		"order,item/T1,a/nan,b":  "no id",
		"order,item/" + strings.Repeat("1,a/", 2000) + "9.148955329465709e+18,b": "lost digits",
		"order,item/9148955329465709000.0,a":                                     "lost digits",
		"1 2/3/#week2/4 5/2":                                                     "comment",
		"1,5,3/2,3/3,1,2/4,2,1":                                                  "name the subsets",
		"1:1 5:1 9:1/2:1 5:1":                                                    "libsvm",
		"id,x/1,\"0    a/1    b/Name: x, dtype: object\"":                        "pandas",
		`{"who": [1, 1, 2], "what": ["a", "b", "a"]}`:                            "by rows",
	} {
		_, _, err := readText(text, "")
		wantError(t, err, want)
	}
	_, summary, _ := readText("rye bread,a/rye\u00a0bread,a", "")
	if !strings.Contains(fmt.Sprint(summary.Notes), "look alike") {
		t.Errorf("a no-break space got the notes %q", summary.Notes)
	}
	_, _, err := readText("items;n/a;1.200/b;2,5", "--weight-column n")
	wantError(t, err, "thousands")
	_, _, err = readText("a,b/1,0/2,1/0,1/1,1/1,0/5,3", "--layout onehot")
	wantError(t, err, "line 7", "total")
}

var setting = regexp.MustCompile(`Options\.(\w+) ("[^"]*"|\d+)`)

// follow returns the options with each piece of advice in a message.
func follow(opts data.Options, message string) (followed []data.Options) {
	for advice := range strings.SplitSeq(strings.ReplaceAll(message, ", or ", " With "), " With ") {
		next := opts
		texts := map[string]*string{"Layout": &next.Layout, "Column": &next.Column, "IDColumn": &next.IDColumn, "Header": &next.Header, "Separator": &next.Separator, "Comment": &next.Comment}
		settings := setting.FindAllStringSubmatch(advice, -1)
		for _, s := range settings {
			if s[1] == "Skip" {
				next.Skip = must(strconv.Atoi(s[2]))
			} else {
				*texts[s[1]] = must(strconv.Unquote(s[2]))
			}
		}
		if settings != nil {
			followed = append(followed, next)
		}
	}
	return followed
}

// Where a file can mean only one thing, all advice leads to it. Otherwise the first does.
func TestAdviceLeadsToTheRightSubsets(t *testing.T) {
	wild := func(name string) string { return string(must(os.ReadFile(filepath.Join("testdata", "wild", name)))) }
	answer := func(name string) string {
		return strings.Join(show(readWith(t, data.Options{}, wild(name+".want.jsonl"))), " ")
	}
	for name, test := range map[string]struct {
		text, want string
		ambiguous  bool
	}{
		"movies.csv":        {strings.Replace(wild("layout-list-takes-id.csv"), "genres", "kinds", 1), answer("layout-list-takes-id.csv"), false},
		"movies.dat":        {wild("double-colon-with-bars.dat"), answer("layout-list-takes-id.csv"), false},
		"totals":            {wild("onehot-total-row.csv"), answer("onehot-total-row.csv"), false},
		"counts and totals": {"id,a,b,c/1,2,0,0/2,0,0,3/3,0,1,0/Total,2,1,3", "a b c", false},
		"two header rows":   {wild("onehot-unstack-header.csv"), answer("onehot-unstack-header.csv"), false},
		"Matrix Market":     {wild("matrix-market.mtx"), answer("matrix-market.mtx"), false},
		"late JSON":         {wild("json-comment.jsonl"), answer("json-id-to-list.json"), false},
		"teams":             {wild("layout-list-teams.csv"), answer("layout-list-teams.csv"), true},
		"a comment":         {wild("comment-inside.csv"), answer("comment-inside.csv"), true},
		"ids first":         {"1,a,b/2,b/3,c,a/4,a", "a b a+b a+c", true},
		"sales":             {"invoice,sku,price/1,a,2.5/1,b,1.5/2,a,2.5", "a a+b", false},
	} {
		var try func(opts data.Options, questions int)
		try = func(opts data.Options, questions int) {
			opts.Stdin = strings.NewReader(strings.ReplaceAll(strings.ReplaceAll(test.text, "/", "\n"), "\n\n batch", "// batch"))
			table, _, err := data.Read(t.Context(), opts, "-")
			if err == nil {
				if got := strings.Join(show(table), " "); got != test.want {
					t.Errorf("%s with %+v: got %s", name, opts, got)
				}
				return
			}
			advice := follow(opts, err.Error())
			if advice == nil || questions == 2 {
				t.Fatalf("%s: no way on from: %v", name, err)
			} else if test.ambiguous {
				advice = advice[:1]
			}
			for _, next := range advice {
				try(next, questions+1)
			}
		}
		try(data.Options{}, 0)
	}
}

func readWith(t *testing.T, opts data.Options, text string) *subset.Table {
	t.Helper()
	opts.Stdin = strings.NewReader(text)
	table, _, err := data.Read(t.Context(), opts, "-")
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestADoubtShowsTheFirstSubsetUnderEachReading(t *testing.T) {
	_, _, err := data.Read(t.Context(), data.Options{}, "testdata/wild/two-ids-comma.csv")
	wantError(t, err, `"member" Options.Column "item", the first subset is ["kale" "lime" "pear" "plum"]`, `"member,date" Options.Column "item" if each date starts a new subset, the first subset is ["kale" "lime"]`)
}

func TestOneHotColumnsAreNumberedAsTheKnownItemsAre(t *testing.T) {
	for known, want := range map[string]string{"": "1 2+3", "1 2 3": "1 2+3", "0 1 2": "0 1+2"} {
		if got := strings.Join(show(readWith(t, data.Options{Known: strings.Fields(known)}, "0,1,1\n1,0,0")), " "); got != want {
			t.Errorf("for %q: got %s", known, got)
		}
	}
	_, _, err := readText("0,1,1/1,0,0", "--items 0,1,2,3")
	wantError(t, err, "add a header")
}

func TestIcebergIsRefused(t *testing.T) {
	root := folder(t, "data/0.csv", "a,b", "metadata/v1.metadata.json", "{}")
	for _, path := range []string{root, filepath.Join(root, "data")} {
		_, _, err := data.Read(t.Context(), data.Options{}, path)
		wantError(t, err, "Iceberg", "deleted rows")
	}
}

func TestALabelWithAZeroByteSurvivesCSV(t *testing.T) {
	want := must(subset.FromLabels([][]string{{"a\x00b", "c"}, {"two\nlines\x00", "\x00"}}, nil, nil))
	wantSame(t, "CSV", want, data.Options{WeightColumn: "count"}, func(w io.Writer) error { return records.WriteTable(w, records.CSV, want) })
}

// In a list of items, an apostrophe before a formula may be a guard or a part of the label. The subsets tell which.
func TestItemsWithAnApostrophe(t *testing.T) {
	for _, test := range []struct{ name, items, subsets, want string }{
		{"a.txt", "'=1\nb", `["'=1"]`, "'=1 b"},
		{"a.txt", "'=1\nb", `["=1"]`, "=1 b"},
		{"a.txt", "'=1\nb", "b,'=1", "=1 b"},
		{"a.txt", "'=1\n=1", `["=1", "'=1"]`, "'=1 =1"},
		{"a.csv", "item\n''=1\n'=2", `["'=1"]`, "'=1 =2"},
	} {
		items := must(data.ReadItems(t.Context(), data.Options{}, filepath.Join(folder(t, test.name, test.items), test.name)))
		if got := strings.Join(readWith(t, data.Options{Items: items}, test.subsets).Catalogue().Names(), " "); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

// A long table gives the same subsets whether its rows are grouped, scattered, or grouped but for the last.
func TestTheOrderOfALongTableChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	sets := randomSets(random, strings.Fields("a b c d e f g"), 40_000)
	var rows []string
	for r, set := range sets {
		for _, label := range append(set, "") {
			rows = append(rows, fmt.Sprintf("%x,%s", r*7919%100_003, label))
		}
	}
	want := must(subset.FromLabels(sets, nil, nil)).Fingerprint()
	late := slices.Clone(rows)
	late[len(late)-2], late[0] = late[0], late[len(late)-2]
	shuffled := slices.Clone(rows)
	random.Shuffle(len(rows), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	for n, rows := range [][]string{rows, late, shuffled} {
		if readWith(t, data.Options{}, "order,item\n"+strings.Join(rows, "\n")).Fingerprint() != want {
			t.Errorf("order %d gives other subsets", n)
		}
	}
}

package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// The suite's lines run in order, since later ones use what earlier ones wrote.
// Those that begin with "call" are library calls, and the rest are dppfit's.
const lines = `
--version
train baskets_10_1000_2_4.parquet -o tiny.dpp
inspect tiny.dpp
eval tiny.dpp baskets_10_1000_2_4.parquet
sample tiny.dpp
complete tiny.dpp --given 1
marginals tiny.dpp
fisher tiny.dpp
export tiny.dpp -o tiny.csv
import tiny.csv -o imported.dpp
report tiny.dpp -o tiny.html

train baskets_100_10000_2_8.parquet -o small.dpp
train baskets_100_10000_2_8.parquet -o dpp.dpp --model dpp --prior 0
train baskets_100_10000_2_8.parquet -o nonempty.dpp --model nonempty
train baskets_100_10000_2_8.parquet -o diagonal.dpp --kernel diagonal
train baskets_100_10000_2_8.parquet -o mixture.dpp --components auto
eval small.dpp baskets_100_10000_2_8.parquet --ranking
eval mixture.dpp baskets_100_10000_2_8.parquet --ranking
sample small.dpp --count 1000000 -o drawn.parquet
sample mixture.dpp --count 1000000 -o drawn.parquet
complete small.dpp baskets_100_10000_2_8.parquet -o next.parquet
fisher small.dpp --data baskets_100_10000_2_8.parquet
report small.dpp --data baskets_100_10000_2_8.parquet -o small.html
report mixture.dpp --data baskets_100_10000_2_8.parquet -o mixture.html
call fit baskets_100_10000_2_8.parquet
call custom baskets_100_10000_2_8.parquet

train baskets_100_100000_2_8.parquet -o more.dpp
train baskets_100_1000000_2_8.parquet -o more.dpp
train baskets_100_1000000_2_8.parquet -o more.dpp --threads 1
train baskets_100_10000000_2_8.parquet -o more.dpp
train baskets_100_1000000_2_8.parquet -o more4.dpp --components 4
eval more.dpp baskets_100_10000000_2_8.parquet
inspect baskets_100_10000000_2_8.parquet
inspect baskets_100_1000000_2_8.jsonl
inspect baskets_100_1000000_2_8.csv
convert baskets_100_1000000_2_8.parquet -o converted.arrow
call read baskets_100_1000000_2_8.parquet
train baskets_300_10000_50_100.parquet -o long.dpp
sample long.dpp --count 10000 -o drawn.parquet

train baskets_1000_100000_2_20.parquet -o items.dpp --interacting 100
train baskets_10000_100000_2_20.parquet -o items.dpp --interacting 100
train baskets_100000_100000_2_20.parquet -o items.dpp --interacting 100
train baskets_100000_100000_2_20.parquet -o segments.dpp --kernel diagonal --components 8
complete items.dpp --given 1,2
marginals items.dpp --given 1,2
sample items.dpp --count 100000 -o drawn.parquet
eval items.dpp baskets_100000_100000_2_20.parquet
report items.dpp --data baskets_100000_100000_2_20.parquet -o items.html

train baskets_1000_100000_2_20.parquet -o early.dpp
train baskets_1000_100000_2_20.parquet -o large.dpp --prior 8
train baskets_1000_100000_2_20.parquet -o short.dpp --prior 2 --max-iterations 200
train baskets_1000_100000_2_20.parquet -o short.dpp --prior 2 --max-iterations 200 --threads 1
inspect large.dpp
eval large.dpp baskets_1000_100000_2_20.parquet --ranking
sample large.dpp --count 100000 --given 1,2 -o drawn.parquet
marginals large.dpp --of 1,2
fisher large.dpp
fisher large.dpp --data baskets_1000_100000_2_20.parquet
report large.dpp --data baskets_1000_100000_2_20.parquet -o large.html
export large.dpp -o large.npy
import large.npy -o imported.dpp
call load large.dpp
call sample large.dpp
call complete large.dpp

train baskets_10000_100000_2_20.parquet -o features.dpp --kernel features --features features_10000_64.csv --model dpp
sample features.dpp --count 10000 -o drawn.parquet
marginals features.dpp --given 1,2
train baskets_1000_100000_2_20.parquet -o kfeatures.dpp --kernel features --features features_1000_256.csv --model kdpp
train baskets_1000_100000_2_20.parquet -o kfeatures.dpp --kernel features --features features_1000_64.csv --model kdpp
train baskets_10000_100000_2_20.parquet -o kfeatures.dpp --kernel features --features features_10000_64.csv --model kdpp
sample kfeatures.dpp --count 10000 -o drawn.parquet
marginals kfeatures.dpp --given 1,2
train graphs_200_1000_50.csv -o network.dpp --kernel network --model dpp
sample network.dpp --count 100 -o drawn.parquet
eval network.dpp graphs_200_1000_50.csv --ranking
train graphs_200_1000_50.csv -o knetwork.dpp --kernel network --model kdpp
sample knetwork.dpp --count 100 -o drawn.parquet
inspect knetwork.dpp
train graphs_2000_1000_500.csv -o wide.dpp --kernel network
complete wide.dpp --given 1--2,2--3
`

func suite(args []string) error {
	flags := flag.NewFlagSet("suite", flag.ExitOnError)
	only := flags.String("only", "", "run just the lines that match this regular expression")
	dir := flags.String("dir", "", "keep the inputs and models in this folder, for a later -only")
	_ = flags.Parse(args)
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	return withBench(*dir, func(b bench) error {
		fmt.Println("| Command | Seconds | Peak MB |\n|---|---|---|")
		for line := range strings.Lines(lines) {
			if line = strings.TrimSpace(line); line == "" || !wanted.MatchString(line) {
				continue
			}
			c, err := b.time(strings.Fields(line))
			if err != nil {
				return err
			}
			fmt.Printf("| `%s` | %.3g | %.0f |\n", line, c.seconds, c.megabytes)
		}
		return nil
	})
}

// time makes a line's inputs and runs it, several times if it is quick.
func (b bench) time(args []string) (cost, error) {
	self, err := os.Executable()
	if err != nil {
		return cost{}, err
	}
	input := regexp.MustCompile(`^(baskets|graphs|features)_`)
	for _, arg := range args {
		if _, err := os.Stat(filepath.Join(b.dir, arg)); err != nil && input.MatchString(arg) {
			if _, err := b.run(nil, self, "generate", arg); err != nil {
				return cost{}, err
			}
		}
		if arg == "-o" {
			args = append(args, "--overwrite")
		}
	}
	measure := func() (cost, error) {
		if args[0] != "call" {
			return b.run(nil, b.dppfit, args...)
		}
		c, err := b.run(nil, self, args...)
		if err == nil {
			_, err = fmt.Sscan(string(c.output), &c.seconds)
		}
		return c, err
	}
	c, err := measure()
	if err != nil || c.seconds > 0.3 || args[0] == "call" {
		return c, err
	}
	return median(5, measure)
}

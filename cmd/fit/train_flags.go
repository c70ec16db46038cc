package main

import (
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/internal/families"
	"github.com/dppfit/dppfit/learn"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

const auto = "auto"

type trainFlags struct {
	output outputFlags
	data   dataFlags
	log    trainLogFlags

	law           string
	kernel        string
	features      string
	metric        string
	prior         string
	components    string
	valid         string
	start         string
	interacting   int
	seed          uint64
	tolerance     float64
	maxIterations int
	predict       bool
	resume        bool
	every         time.Duration

	given func(flag string) bool
}

func (f *trainFlags) register(cmd *cobra.Command) {
	f.output.register(cmd, "the model `file` (default the data's base name + .dpp)")
	flags := cmd.Flags()
	flags.BoolVar(&f.predict, "predict", false, "fit whatever predicts held-back subsets best")
	flags.StringVar(&f.law, "model", "", "the `law` of a subset: kdpp, dpp or nonempty (default kdpp)")
	flags.StringVar(&f.kernel, "kernel", "full", "the `family` of kernels: "+kernelNames())
	flags.StringVar(&f.features, "features", "", "a `file` with each item's label and numbers; it implies --kernel features")
	flags.StringVar(&f.metric, "metric", "cosine", "how features make a similarity: `cosine` or learned")
	flags.StringVar(&f.prior, "prior", auto, "the `strength` of the prior, 0 for exact maximum likelihood, or auto")
	flags.StringVar(&f.components, "components", "1", "the `number` of kernels in a mixture, or auto")
	flags.StringVar(&f.valid, "valid", "", "a `file` of subsets that choose what is auto (default a part of the data)")
	flags.StringVar(&f.start, "start", "", "begin from this `model`, and keep the choices that it made")
	flags.IntVar(&f.interacting, "interacting", 0, "only the `N` most frequent items interact (default at most 1,000)")
	flags.StringVar(&f.data.items, "items", "", "a `file` with the whole catalogue, or a network's nodes, a label a line (default the items seen)")
	flags.Uint64Var(&f.seed, "seed", 1, "the `seed` of the start and of the held-back part")
	flags.Float64Var(&f.tolerance, "tolerance", 0, "stop once an epoch gains less than so many `nats` a subset")
	flags.IntVar(&f.maxIterations, "max-iterations", 0, "stop a fit after `N` iterations, and keep the checkpoint")
	flags.BoolVar(&f.resume, "resume", false, "go on from the checkpoint, if there is one")
	flags.DurationVar(&f.every, "checkpoint-every", checkpoints.DefaultEvery, "the `time` between checkpoints; 0s saves after each epoch")
	f.log.register(cmd)
	f.data.register(cmd)
	f.given = flags.Changed
	groupFlags(cmd, trainFlagGroups)
}

var trainFlagGroups = []flagGroup{
	{"Common flags", []string{"output", "overwrite", "predict", "start", "resume", "names", "name-column", "items"}},
	{"The model", []string{"components", "model", "kernel", "interacting", "features", "metric", "prior"}},
	{"A log of candidates", []string{"chosen-column", "quality-columns", "category-columns", "item-effects", "embedding-column"}},
	{"Reading files", nil},
	{"The search and the optimiser", []string{"valid", "seed", "tolerance", "max-iterations", "checkpoint-every"}},
}

// settings returns what the flags ask of the learner. There a zero means the
// default, so a zero that the user typed is translated.
func (f *trainFlags) settings() (s learn.Settings, err error) {
	s.Law, s.Seed, s.Predict = likelihood.Law(f.law), f.seed, f.predict
	s.Tolerance, s.MaxIterations = f.tolerance, f.maxIterations
	switch {
	case f.given("model") && f.law == "":
		return s, usageError{s.Law.Check()}
	case f.given("max-iterations") && f.maxIterations < 1:
		return s, usagef("--max-iterations is 1 or more")
	case f.every < 0:
		return s, usagef("--checkpoint-every cannot be negative")
	}
	if f.seed == 0 {
		s.Seed = math.MaxUint64
	}
	if f.given("tolerance") && f.tolerance == 0 {
		s.Tolerance = math.SmallestNonzeroFloat64
	}
	if f.prior != auto {
		prior, err := strconv.ParseFloat(f.prior, 64)
		if err != nil {
			return s, usagef("--prior is auto or a strength of 0 or more, not %q", f.prior)
		}
		s.Prior = &prior
	}
	s.Components = learn.Auto
	if f.components != auto {
		s.Components, err = strconv.Atoi(f.components)
		if err != nil || s.Components < 1 {
			return s, usagef("--components is auto or a whole number from 1, not %q", f.components)
		}
	}
	if s.Family, err = f.family(); err != nil {
		return s, err
	}
	if f.predict && !f.namesFamily() {
		s.Family = families.Predictor
	}
	if err := f.readStart(&s); err != nil {
		return s, err
	}
	if err := s.Check(); err != nil {
		return s, usageError{err}
	}
	return s, nil
}

// readStart gives the settings the model of --start, and leaves to it what no flag has set.
func (f *trainFlags) readStart(s *learn.Settings) (err error) {
	if f.start == "" {
		return nil
	}
	if s.Start, err = model.Load(f.start); err != nil {
		return err
	}
	if !f.given("components") {
		s.Components = 0
	}
	if _, ofLog := s.Start.Schema(); ofLog || !f.namesFamily() {
		s.Family = families.Like(s.Start.Fitted())
	}
	return nil
}

func (f *trainFlags) namesFamily() bool {
	return f.given("kernel") || f.given("interacting") || f.features != ""
}

// family returns the family that --kernel names, with the flags that are its own.
func (f *trainFlags) family() (learn.Family, error) {
	if f.features != "" && !f.given("kernel") {
		f.kernel = "features"
	}
	named := families.Named(f.kernel)
	switch {
	case f.metric != "cosine" && f.metric != "learned":
		return nil, usagef("--metric is cosine or learned, not %q", f.metric)
	case f.log.opts.ChosenColumn != "" && f.predict:
		return nil, usagef("--predict is for plain subsets, and cannot go with --chosen-column")
	case f.log.opts.ChosenColumn != "":
		return nil, nil // the flags of a log ask for a similarity instead
	case f.given("metric") && f.features == "":
		return nil, usagef("--metric needs --features FILE, with a row for each item")
	case named == nil:
		return nil, usagef("there is no kernel %q: choose %s", f.kernel, kernelNames())
	case f.kernel == "features" && f.features == "":
		return nil, usagef("--kernel features needs --features FILE, with a row for each item")
	case f.kernel != "features" && f.features != "":
		return nil, usagef("--features goes with --kernel features")
	case f.interacting < 0:
		return nil, usagef("--interacting cannot be negative")
	case !f.given("interacting"), f.interacting == 0 && named.Traits().Independent:
		return named, nil
	case f.kernel != "full":
		return nil, usagef("--interacting goes with --kernel full")
	case f.interacting == 0:
		return learn.Diagonal{}, nil
	}
	return learn.Full{Interacting: f.interacting}, nil
}

func kernelNames() string {
	names := families.Names()
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}

func (f *trainFlags) openCheckpoint() (*checkpoints.Store, error) {
	o := checkpoints.Options{Every: f.every, Resume: f.resume, Overwrite: f.output.overwrite}
	if f.every == 0 {
		o.Every = checkpoints.EachStep
	}
	store, err := checkpoints.Open(f.output.path+checkpoints.Suffix, o)
	return store, withWayOut(err)
}

// modelName returns the default output for a data file or folder, as in
// "baskets.dpp" for "shop/baskets.csv.gz".
func modelName(data string) string {
	if data == "-" {
		return "stdin.dpp"
	}
	if absolute, err := filepath.Abs(data); err == nil { // names the folder "."
		data = absolute
	}
	name := filepath.Base(data)
	if strings.EqualFold(filepath.Ext(name), ".gz") {
		name = name[:len(name)-len(".gz")]
	}
	return strings.TrimSuffix(name, filepath.Ext(name)) + ".dpp"
}

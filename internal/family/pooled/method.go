package pooled

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/internal/family/full"
	"github.com/dppfit/dppfit/subset"
)

// The stages of a fit. Each step of either fits one member.
const (
	pooling   family.Stage = "members"
	anchoring family.Stage = "anchors"
)

const (
	// anchorShare is the weight of the anchored member in a pool that has one.
	anchorShare = 0.4
	// A member starts with warmRounds rounds, twice under a prior of warmStrength times its own, which lets
	// its states part, and once under its own. The prior is centred anew before each of those.
	warmRounds, warmStrength = 4, 0.1
	// The blocks are costly, and have their M step once in similarityRounds rounds.
	similarityRounds = 3
	// A member has converged once that many rounds gain less than unitTolerance each, times the mean size to the
	// power 3/2. EM creeps on long after its predictions have settled, and they settle sooner if subsets are large.
	// A candidate of the search stops at searchFactor times that.
	unitTolerance, searchFactor = 2e-4, 3
	// A pilot of pilotSegments, which has no bundles or blocks, tells which items are substitutes.
	pilotSegments = 32
	// Subsets past the first band of sizes are left out of a fit if they are at most this share, since each band costs a pass.
	outlierShare = 0.01
)

// method fits a pool.
type method struct{}

// Start implements family.Method. Until there is a member, independent items stand in for the pool.
func (method) Start(p family.Problem, from family.From) (family.Params, family.Stage, error) {
	same, ok := from.Same.(*Pool)
	switch {
	case !ok:
		return family.One(full.Diagonal{}.Independent(p)), pooling, nil
	case p.Phase == family.Trying && p.Pool.Anchors: // it has just been tried without them
		return newPool(same.plain(), nil), anchoring, nil
	}
	return newPool(same.plain(), nil), pooling, nil
}

// Finish implements family.Method.
func (method) Finish(_ family.Problem, params family.Params, _ bool) family.Params { return params }

// newPool gives equal shares to some members, beside an anchored one, which may be nil.
func newPool(members []*member, anchored *member) *Pool {
	if anchored == nil {
		return &Pool{members, slices.Repeat([]float64{1 / float64(len(members))}, len(members))}
	}
	shares := slices.Repeat([]float64{(1 - anchorShare) / float64(len(members))}, len(members))
	return &Pool{append(members, anchored), append(shares, anchorShare)}
}

// plain returns the members that have no anchors, in a new slice.
func (p *Pool) plain() []*member {
	return slices.DeleteFunc(slices.Clone(p.members), func(m *member) bool { return m.anchors > 0 })
}

// A solver is one run, with what its steps share. All of that follows from the problem alone.
type solver struct {
	*family.Run
	*survey
	team     *team
	strength float64 // of the prior, where 1 is usual
	deficits *deficits
	underWay family.Step // the work of the step so far
}

// Solve implements family.Solver.
func (method) Solve(ctx context.Context, r *family.Run) error {
	s := &solver{Run: r, survey: newSurvey(withoutOutliers(r.Subsets())), team: newTeam(r.Work.Engine.Pool()), strength: r.Prior / family.DefaultPrior}
	if err := r.Repeat(ctx, pooling, s.fitMember); err != nil {
		return err
	}
	return r.Repeat(ctx, anchoring, s.fitAnchors)
}

func withoutOutliers(t *subset.Table) *subset.Table {
	weights, outliers := slices.Clone(t.Weights()), 0.0
	for row := t.Len() - 1; row >= 0 && len(t.At(row)) >= bandWidth; row-- {
		outliers, weights[row] = outliers+weights[row], 0
	}
	if outliers == 0 || outliers > outlierShare*t.Total() {
		return t
	}
	return t.Reweighted(weights).Compact()
}

// wanted returns the number of plain members that the fit ends with.
func (s *solver) wanted() int {
	pool, ok := s.Params.(*Pool)
	switch {
	case s.Phase == family.Trying:
		return s.Pool.Members
	case s.Continues && ok:
		return max(fewestMembers, len(pool.plain()))
	}
	return members(family.Subsets(s.All), s.Candidate)
}

// fitMember fits the next member: onward from the one in its place, or else from a new start.
func (s *solver) fitMember(ctx context.Context) error {
	var members []*member
	if pool, ok := s.Params.(*Pool); ok {
		members = pool.plain()
	}
	s.Attempt, s.Fraction, s.underWay = s.Step+1, float64(s.Step)/float64(s.wanted()+1), family.Step{}
	e, err := s.begin(ctx, members)
	if err != nil {
		return err
	}
	if s.Step == len(members) {
		members = append(members, nil)
	}
	err = s.settle(ctx, e, func(m *member) *Pool {
		members[s.Step] = m
		return newPool(members, nil)
	})
	switch {
	case err != nil || s.Step < s.wanted():
	case s.Pool.Anchors:
		s.Enter(anchoring)
	default:
		s.Enter(family.Done)
	}
	return err
}

// begin returns the fit of the step's member, under the prior that it will keep.
func (s *solver) begin(ctx context.Context, members []*member) (*em, error) {
	if s.Step < len(members) {
		e := newEM(s.team, s.subsets, members[s.Step], s.centre(members[s.Step], s.strength, nil))
		e.setPrior(s.centre(e.member, s.strength, e.observed))
		return e, nil
	}
	rng := s.Rand(family.SeedStream + 1 + s.Step)
	blocks, err := s.blocks(ctx, rng)
	if err != nil {
		return nil, err
	}
	segments := s.Components
	if len(members) > 0 {
		segments = members[0].segments()
	}
	return s.warm(ctx, s.start(s.arrange(s.team, blocks, bundleSize(s.Pool.Bundle, s.Step), s.Pool.Nested, rng), segments, rng))
}

// bundleSize varies the size of bundles around the chosen one, since members that differ predict better together.
func bundleSize(chosen, member int) int {
	return chosen * []int{6, 9, 4}[member%3] / 6
}

// blocks returns the groups of substitutes for one member, if the candidate has any.
func (s *solver) blocks(ctx context.Context, rng *rand.Rand) ([]substitution, error) {
	if !s.Pool.Substitutes {
		return nil, nil
	}
	if s.deficits == nil {
		// Its work is not counted, since a resumed fit does it again.
		counted := s.underWay
		pilot, err := s.warm(ctx, s.start(s.flat(nil), min(s.Components, pilotSegments), s.Rand(family.SeedStream)))
		if err == nil {
			err = s.rounds(ctx, pilot, 2*warmRounds)
		}
		if err != nil {
			return nil, err
		}
		s.deficits, s.underWay = s.newDeficits(pilot), counted
	}
	return s.deficits.substitutes(rng), nil
}

// warm takes a new member through its first rounds.
func (s *solver) warm(ctx context.Context, m *member) (*em, error) {
	weak := warmStrength * min(s.strength, 1)
	e := newEM(s.team, s.subsets, m, s.centre(m, weak, nil))
	for _, next := range []float64{weak, s.strength, s.strength} {
		if err := s.rounds(ctx, e, warmRounds); err != nil {
			return nil, err
		}
		e.setPrior(s.centre(e.member, next, e.observed))
	}
	return e, nil
}

func (s *solver) rounds(ctx context.Context, e *em, rounds int) error {
	for range rounds {
		if err := s.round(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

func (s *solver) round(ctx context.Context, e *em) error {
	before := e.evaluations
	err := e.round(ctx)
	s.underWay.Loss, s.underWay.Evaluations = -e.objective, s.underWay.Evaluations+e.evaluations-before
	s.Report(s.underWay)
	return err
}

// settle takes rounds until the member has converged, and ends the step with the pool that it makes.
func (s *solver) settle(ctx context.Context, e *em, pool func(*member) *Pool) error {
	tolerance := cmp.Or(s.GivenTolerance, unitTolerance*s.meanSize*math.Sqrt(s.meanSize))
	if s.Phase == family.Trying {
		tolerance *= searchFactor
	}
	course := []float64{e.objective}
	for n := 0; n < similarityRounds || course[n]-course[n-similarityRounds] >= similarityRounds*tolerance; n++ {
		if s.Allow(n+1) == n {
			s.underWay.Params, s.underWay.Loss = pool(e.member), -e.objective
			s.Cut(s.underWay)
			return family.ErrLimit
		}
		s.underWay.Iterations++
		if err := s.round(ctx, e); err != nil {
			return err
		}
		course = append(course, e.objective)
	}
	earlier := s.Course
	s.Course, s.underWay.Params = nil, pool(e.member)
	fitted := s.Step
	if s.Stage == anchoring && len(earlier) > 0 {
		fitted = s.wanted()
	}
	s.Take(s.underWay)
	s.Course = meanCourse(earlier, fitted, course)
	return nil
}

// meanCourse returns the members' mean objective after each round, given that of so many
// and the course of one more. A member that has converged keeps its last value.
func meanCourse(earlier []float64, members int, course []float64) []float64 {
	if len(earlier) == 0 {
		return course
	}
	mean := make([]float64, max(len(earlier), len(course)))
	for n := range mean {
		mean[n] = (float64(members)*earlier[min(n, len(earlier)-1)] + course[min(n, len(course)-1)]) / float64(members+1)
	}
	return mean
}

// fitAnchors adds the anchored member.
func (s *solver) fitAnchors(ctx context.Context) error {
	members := s.Params.(*Pool).plain()
	s.Attempt, s.Fraction, s.underWay = 0, 0, family.Step{}
	m, p := s.anchored(newPool(members, nil))
	err := s.settle(ctx, newEM(s.team, s.subsets, m, p), func(m *member) *Pool { return newPool(members, m) })
	if err == nil {
		s.Enter(family.Done)
	}
	return err
}

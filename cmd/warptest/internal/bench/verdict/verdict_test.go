package verdict

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/cmd/warptest/internal/bench/results"
)

func TestLeastPIsWhatFullSeparationGives(t *testing.T) {
	low, high := []float64{1, 2, 3, 4, 5, 6, 7}, []float64{11, 12, 13, 14, 15}
	assert.InEpsilon(t, P(low, high), LeastP(len(low), len(high)), 1e-9)
	assert.Equal(t, []int{4, 6, 9}, []int{SamplesFor(0.05), SamplesFor(0.005), SamplesFor(1e-4)})
}

func TestHolm(t *testing.T) {
	assert.Equal(t, []bool{true, false, true, false}, Holm([]float64{0.016, 0.04, 0.01, 0.03}, 0.05))
}

func TestExactFiguresNeedOneSample(t *testing.T) {
	rule := Rule{Threshold: 0.02}
	for to, want := range map[float64]Outcome{100: Same, 102: Same, 103: Higher, 50: Lower} {
		assert.Equal(t, want, rule.Decide([]float64{100}, []float64{to}, true))
		assert.Equal(t, Unclear, rule.Decide([]float64{100}, []float64{to}, false))
	}
	assert.Equal(t, Higher, rule.Decide([]float64{0}, []float64{1}, true))
}

// recorded pairs the H100's samples of old.txt with those of another file.
func recorded(t *testing.T, file string) []results.Pair {
	old, err := results.ReadFile("../gate/testdata/old.txt")
	require.NoError(t, err)
	other, err := results.ReadFile("../gate/testdata/" + file)
	require.NoError(t, err)
	return slices.DeleteFunc(results.Match(old, other), func(p results.Pair) bool { return p.New == nil })
}

// play stops at the first look that is clear, as a comparison does.
func play(rule Rule, a, b []float64) (outcome Outcome, rounds int) {
	for _, look := range Looks {
		if look > len(a) {
			break
		}
		if outcome, rounds = rule.Decide(a[:look], b[:look], false), look; outcome != Unclear {
			break
		}
	}
	return outcome, rounds
}

func TestTheRuleStopsEarlyOnAGPUsSamples(t *testing.T) {
	for file, want := range map[string]Outcome{"same.txt": Same, "slower.txt": Higher} {
		pairs, atFirstLook := slices.DeleteFunc(recorded(t, file), isNoisy), 0
		for _, pair := range pairs {
			outcome, rounds := play(Rule{Threshold: 0.02}, pair.Old.Values[results.Time], pair.New.Values[results.Time])
			assert.Equal(t, want, outcome, pair.Name)
			if rounds == Looks[0] {
				atFirstLook++
			}
		}
		assert.GreaterOrEqual(t, atFirstLook, len(pairs)*9/10)
	}
}

func isNoisy(p results.Pair) bool { return strings.HasSuffix(p.Name, "noisy") }

const trials = 200

// outcomesInNoise counts the outcomes for two sides that are drawn from one pool, with its noise widened. It does so for
// sides that are the same by construction, and for a second side that is 30% slower.
func outcomesInNoise(pool []float64) (same, slower map[Outcome]int) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(factor float64) (samples []float64) {
		for range slices.Max(Looks) {
			samples = append(samples, factor*math.Pow(pool[random.IntN(len(pool))]/Center(pool), 3)*(1+1e-6*random.Float64()))
		}
		return samples
	}
	count := func(factor float64) map[Outcome]int {
		counts := map[Outcome]int{}
		for range trials {
			outcome, _ := play(Rule{Threshold: 0.02}, draw(1), draw(factor))
			counts[outcome]++
		}
		return counts
	}
	return count(1), count(1.3)
}

// These are the nanoseconds that it took to queue a launch on an H100. Their noise is of the threshold's own size.
func TestTheRuleOnNoisySamples(t *testing.T) {
	same, slower := outcomesInNoise([]float64{
		4278, 4277, 4220, 4303, 4306, 4130, 4181, 3965, 4141, 4232, 4223, 4176, 4068, 4256, 4066, 4237, 4250, 4156,
	})
	assert.LessOrEqual(t, same[Lower]+same[Higher], trials/20, "false differences")
	assert.Equal(t, map[Outcome]int{Higher: trials}, slower)
}

// The study's noise depends on the host that recorded it, and may be wider than the slowdown.
func TestWideNoiseMayBeUnclearButIsNotWrong(t *testing.T) {
	pairs := recorded(t, "same.txt")
	pair := pairs[slices.IndexFunc(pairs, isNoisy)]
	same, slower := outcomesInNoise(slices.Concat(pair.Old.Values[results.Time], pair.New.Values[results.Time]))
	assert.LessOrEqual(t, same[Lower]+same[Higher], trials/20, "false differences")
	assert.Zero(t, slower[Same]+slower[Lower], "slowdowns that passed")
}

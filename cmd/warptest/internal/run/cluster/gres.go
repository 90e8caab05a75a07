package cluster

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// gpuFlag matches the options of srun and sbatch that ask for GPUs by number.
	gpuFlag = regexp.MustCompile(`^(-G.*|--gpus(-per-(node|socket|task))?(=.*)?)$`)
	// gpuResource matches a list for --gres or --tres-per-task that has a GPU or a share of one, or that asks for none.
	gpuResource = regexp.MustCompile(`(^|,)(gres[/:])?(gpu|shard|mps|none)([:=,]|$)`)
)

// withGPU returns the user's flags with a request for one GPU, unless they make their own.
func withGPU(flags []string) []string {
	resources := ""
	for i, flag := range flags {
		name, value, isJoined := strings.Cut(flag, "=")
		if !isJoined && i+1 < len(flags) {
			value = flags[i+1]
		}
		switch {
		case gpuFlag.MatchString(flag), (name == "--gres" || name == "--tres-per-task") && gpuResource.MatchString(value):
			return flags
		case name == "--gres":
			resources = value + ","
		}
	}
	// Only the last --gres counts, so this one repeats the user's other resources.
	return append(slices.Clip(flags), "--gres="+resources+"gpu:1")
}

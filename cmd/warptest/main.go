// Warptest is the command beside the warptest packages.
//
//	warptest devices   list the devices, and say which one tests would use
//	warptest device    print the chosen device's spec, such as gpu:0 or sim
//	warptest nvcc      print the path of the nvcc that would compile for a GPU
//
// It exits with 0, or with 2 if it could not do the job.
package main

import (
	"fmt"
	"io"
	"os"

	"github.com/warptest/warptest/internal/inventory"
)

const usage = `usage: warptest COMMAND

  devices   list the devices, and say which one tests would use
  device    print the chosen device's spec, such as gpu:0 or sim
  nvcc      print the path of the nvcc that would compile for a GPU

WARPTEST_DEVICE chooses the device: auto (the default), gpu, gpu:N or sim.
`

var commands = map[string]func(io.Writer) error{
	"devices": inventory.ListDevices,
	"device":  inventory.PrintChosenDevice,
	"nvcc":    inventory.PrintNVCC,
}

func main() {
	args := os.Args[1:]
	switch {
	case len(args) == 1 && (args[0] == "-h" || args[0] == "--help" || args[0] == "help"):
		fmt.Print(usage)
	case len(args) != 1 || commands[args[0]] == nil:
		fmt.Fprint(os.Stderr, usage)
		os.Exit(2)
	default:
		if err := commands[args[0]](os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, "warptest:", err)
			os.Exit(2)
		}
	}
}

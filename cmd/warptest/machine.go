package main

import (
	"context"
	"flag"
	"io"
	"os"

	"github.com/warptest/warptest/internal/inventory"
)

var (
	doctorCommand  = printing("doctor", "say what this machine has, what that allows, and how to get the rest", inventory.Doctor)
	cleanCommand   = printing("clean", "empty the cache of compiled kernels", inventory.CleanCache)
	devicesCommand = printing("devices", "list the devices, and say which one tests would use", inventory.ListDevices)
	deviceCommand  = printing("device", "print the chosen device's spec, such as gpu:0 or sim", inventory.PrintChosenDevice)
	nvccCommand    = printing("nvcc", "print the path of the nvcc that would compile for a GPU", inventory.PrintNVCC)
)

// printing is a command with no flags or arguments.
func printing(name, summary string, write func(io.Writer) error) command {
	return command{name: name, summary: summary, examples: []string{""}, define: func(*flag.FlagSet) action {
		return func(context.Context, []string) error { return write(os.Stdout) }
	}}
}

//go:build !cgo

package cuda

import "github.com/warptest/warptest/internal/backend"

// Devices reports that the driver is out of reach.
func Devices() ([]backend.Device, error) {
	return nil, &NoGPUError{"this program was built without cgo", "build it with CGO_ENABLED=1 and gcc"}
}

// DescribeDriver reports the same.
func DescribeDriver() (string, error) {
	_, err := Devices()
	return "", err
}

// FindCUPTI reports that there is no driver.
func FindCUPTI() (string, error) { return "", ErrNoDriver }

func driverMajor() int { return 0 }

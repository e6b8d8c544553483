//go:build live

package install

func init() { herdrCommand = "herdr" }

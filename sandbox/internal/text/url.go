package text

import (
	"fmt"
	"net/url"
)

// CheckURL refuses what is not an HTTP URL, and names the setting that it was given for.
func CheckURL(setting, given string) error {
	if parsed, err := url.Parse(given); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return fmt.Errorf("%s: %q is not a URL that starts with http:// or https://", setting, given)
	}
	return nil
}

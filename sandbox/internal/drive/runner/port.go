package runner

import (
	"errors"
	"math/rand/v2"
	"net"
	"regexp"
	"strconv"
)

// Below 32768, no system hands a port to a connection or to a listener on port 0.
const lowestPort, portCount = 12000, 20000

// reservePort returns a TCP port that is free. It holds the UDP port of that number until release,
// which keeps every other run off it while the app is down.
func reservePort() (port string, release func(), err error) {
	for range 100 {
		port = strconv.Itoa(lowestPort + rand.IntN(portCount))
		address := net.JoinHostPort("127.0.0.1", port)
		var claim net.PacketConn
		if claim, err = net.ListenPacket("udp", address); err != nil {
			continue
		}
		var listener net.Listener
		if listener, err = net.Listen("tcp", address); err == nil {
			return port, func() { _ = claim.Close() }, listener.Close()
		}
		_ = claim.Close()
	}
	return "", nil, errors.Join(errors.New("found no free port for the app"), err)
}

var portVariable = regexp.MustCompile(`\$PORT\b|\$\{PORT\}`)

// withPort fills $PORT into a URL.
func withPort(url, port string) string {
	if port == "" {
		return url
	}
	return portVariable.ReplaceAllLiteralString(url, port)
}

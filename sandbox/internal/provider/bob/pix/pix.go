// Package pix writes Pix BR Codes that are well formed, and that no real bank can pay.
package pix

import (
	"strconv"
	"sync"

	"github.com/sigurn/crc16"
)

// host is under a reserved top-level domain, so a bank's app that looks the charge up finds nothing.
const host = "pix.paysandbox.invalid"

var table = sync.OnceValue(func() *crc16.Table { return crc16.MakeTable(crc16.CRC16_CCITT_FALSE) })

// Code returns the code of a charge. Its name is ASCII, and at most 50 characters long.
func Code(charge string, cents int64) string {
	var room [96]byte
	account := appendField(room[:0], "00", "br.gov.bcb.pix")
	account = appendField(account, "25", host, "/qr/", charge)

	code := appendField(make([]byte, 0, 192), "00", "01")
	code = append(appendTwoDigits(append(code, "26"...), len(account)), account...)
	code = appendField(code, "52", "0000")
	code = appendField(code, "53", "986") // BRL
	code = appendField(code, "54", Amount(cents))
	code = appendField(code, "58", "BR")
	code = appendField(code, "59", "PAYSANDBOX")
	code = appendField(code, "60", "SAO PAULO")
	code = appendField(code, "62", "0503***") // the charge's URL stands in for a txid
	return string(appendChecksum(code))
}

// Amount writes cents as reais with two decimals, such as "19.99".
func Amount(cents int64) string {
	var room [24]byte
	return string(appendTwoDigits(append(strconv.AppendInt(room[:0], cents/100, 10), '.'), int(cents%100)))
}

// appendField takes the value in parts, which spares joining them.
func appendField(code []byte, id string, value ...string) []byte {
	length := 0
	for _, part := range value {
		length += len(part)
	}
	code = appendTwoDigits(append(code, id...), length)
	for _, part := range value {
		code = append(code, part...)
	}
	return code
}

func appendTwoDigits(out []byte, n int) []byte { return append(out, byte('0'+n/10), byte('0'+n%10)) }

// appendChecksum adds the last field, whose value covers its own id and length too.
func appendChecksum(code []byte) []byte {
	const digits = "0123456789ABCDEF"
	code = append(code, "6304"...)
	sum := crc16.Checksum(code, table())
	return append(code, digits[sum>>12], digits[sum>>8&15], digits[sum>>4&15], digits[sum&15])
}

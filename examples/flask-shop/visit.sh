#!/bin/sh
# A buyer orders a lamp and comes back to the order's page, and a seller withdraws. Usage: visit.sh ID
set -eu

# Like a person, it tries again when the shop does not answer.
open() {
	path=$1 && shift
	curl -fsS --retry 10 --retry-delay 1 --retry-all-errors -H 'Content-Type: application/json' "$SHOP_URL$path" "$@"
}

open "/orders/$1/pay" -d '{"item": "lamp", "customer": {
	"name": "Ana Souza", "email": "ana@example.com", "document": "52998224725", "documentType": "CPF",
	"address": {"street": "Rua das Flores", "streetNumber": "100", "neighborhood": "Centro",
		"zipCode": "01001000", "city": "Campinas", "state": "SP"}}}'
open "/orders/$1"
open "/payouts/$1" -d '{"cents": 8050, "name": "Bruno Lima", "account": "bruno@example.com"}'

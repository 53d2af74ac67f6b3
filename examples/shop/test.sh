#!/bin/sh
# Runs the shop under every webhook scenario, or under the flags that are given.
# It needs paysandbox, shop and tester on the PATH: go install . ./examples/shop/...
[ $# -gt 0 ] || for fault in delay drop duplicate reorder early reformat forge stale; do
	set -- "$@" --scenario "webhook-$fault"
done
exec paysandbox run "$@" --strict --fast-forward \
	--webhook-url "http://${SHOP_ADDRESS:-127.0.0.1:3000}/webhooks/bob" \
	--verify 'tester verify' \
	-- sh -c 'shop & tester buy'

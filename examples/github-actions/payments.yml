# Copy this to .github/workflows/, and put your own program in place of ./checkout.
name: payments
on: [push, pull_request]
permissions:
  contents: read

jobs:
  paysandbox:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - name: Install paysandbox
        run: go install github.com/paysandbox/paysandbox@latest
      - name: Build the client
        run: go build -o checkout ./cmd/checkout
      - name: Run it under each standard scenario
        run: paysandbox run --junit paysandbox.xml --html paysandbox.html -- ./checkout
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: paysandbox
          path: |
            paysandbox.xml
            paysandbox.html

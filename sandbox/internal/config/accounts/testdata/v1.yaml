# Every field of a version 1 fixtures file. Never edit this file: it stands for the ones that users keep.
version: 1
bob:
  projects:
    - name: shop
      keys:
        - key: sk_test_shop
        - key: sk_live_shop
        - key: sk_test_revoked
          disabled: true
      methods: [pix, credit_card]
      sandboxMode: false
      maxAmountCents: 500000
      feeCents: 99
      pixExpirationMinutes: 15
      pixDeduplication: true
      rateLimits:
        create: {limit: 100, window: 1m}
        checkoutStatus: {limit: 60, window: 30s}
      webhookSecret: whsec_shop
      webhooks:
        - url: http://127.0.0.1:3000/webhooks
          version: v1
          secret: whsec_other
      blockedCustomers:
        - document: 123.456.789-09
          name: Caio Lima
          email: caio@example.com
          reason: chargeback
          for: 48h
      payments:
        - id: cm0shop000000000000000001
          status: refunded
          live: true
          request:
            customer:
              name: João Araújo
              document: "52998224725"
              documentType: CPF
              email: joao@example.com
              phone: "11987654321"
              address:
                street: Rua das Flores
                streetNumber: "12"
                complement: Casa 2
                neighborhood: Pinheiros
                zipCode: "05422000"
                city: São Paulo
                state: SP
                country: BR
            payment: {amountCents: 1999, product: Café, quantity: 2, expirationDays: 3}
            originDomain: loja.example.com
            paymentMethod: credit_card
            card: {token: tok_old, holderName: JOAO ARAUJO, installments: 2, returnUrl: "https://loja.example.com/done"}
            customerIp: 192.0.2.1
        - count: 2
c2c:
  merchants:
    - name: shop
      keys:
        - key: mk_live_shop
        - key: mk_live_shop_signed
          signingSecret: shop_secret
        - key: mk_live_revoked
          disabled: true
      minAmount: 10
      maxAmount: 5000.50
      walletTypes: [Pix, BankTransfer]
      currencies: [BRL]
      generate: 3
      orders:
        - idempotencyKey: OLD-1
          legacy: true
          apiKey: mk_live_shop_signed
          status: Processing
          stage: Review
          orderType: Withdrawal
          amount: 250.75
          walletType: BankTransfer
          currency: BRL
          merchantOrderRef: INV-1
          customerAccountNumber: "03001234567"
          customerAccountName: Ana Conceição
          callbackUrl: http://127.0.0.1:3000/c2c
          metadata: {cart: 7}

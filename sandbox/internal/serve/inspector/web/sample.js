// The create that the demo sends.
export const SAMPLE = {
  path: "/api/v1/transactions",
  /** The variable that holds its API key, among a namespace's. */
  keyVariable: "BOB_API_KEY",
  body: {
    customer: {
      name: "Maria Souza",
      document: "52998224725",
      documentType: "CPF",
      email: "maria@example.com",
      address: { street: "Rua das Flores", streetNumber: "12", neighborhood: "Centro", zipCode: "01001000", city: "São Paulo", state: "SP" },
    },
    payment: { amountCents: 14990, product: "Concert ticket" },
    originDomain: "shop.example.com",
    paymentMethod: "pix",
  },
};

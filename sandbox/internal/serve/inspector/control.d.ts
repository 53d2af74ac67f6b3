// The parts of the control API's answers that the page reads. Package control defines them.
declare namespace Control {
  interface List<T> { items: T[]; total: number }
  interface Clock { now: string; frozen: boolean }
  interface Namespace { name: string; env: Record<string, string> }
  interface Scenario { name: string; description: string; standard: boolean }
  type Headers = Record<string, string[]>;

  interface Hit { fault: string; at: string; do: string }
  interface Fault { id: string; at: string; do: string; fired: number; held: number }

  // The inspector's own choices.json.
  interface Choices { apis: string[]; points: PointChoice[] }
  interface PointChoice { at: string; onRequest: boolean; actions: { do: string; summary: string; settings: string[] }[] }

  interface Message { method?: string; path?: string; status?: number; headers: Headers; body: string; bodyBase64?: string }
  interface Request {
    id: string; api: string; kind: string; account?: string; key?: string;
    ignored?: boolean; copyOf?: string;
    request: Message; answer?: Message; hint?: string; faults?: Hit[];
    payment?: string; committed: boolean; replayed: boolean; delivered: boolean;
    ending?: "answered" | "abandoned" | "closed" | "reset" | "truncated";
    state: "running" | "held" | "done";
    arrivedAt: string; claimedAt?: string; committedAt?: string; endedAt?: string;
  }

  interface OperationAttempt { request: string; link?: string; unsure?: boolean; copies?: string[] }
  interface OperationPayment { id: string; request: string; heardBy?: string; heardIn?: string }
  interface Operation {
    id: string; name?: string; reference?: string; customer?: string; amount?: string; currency?: string;
    attempts: OperationAttempt[]; payments: OperationPayment[];
  }

  interface Payment {
    id: string; api: string; account: string; status: string; stage?: string; next: string[];
    amount: string; currency: string; key: string; reference: string; method: string;
    pixCode?: string; origin: string; createdAt: string; history?: { status: string; at: string }[];
  }

  interface DeliveryAttempt { sentAt: string; headers: Headers; status?: number; answer?: string; error?: string }
  interface Delivery {
    id: string; api: string; event: string; payment: string; url: string; body: string;
    state: string; reason?: string; retryAt?: string; faults?: Hit[]; copyOf?: string; invalid?: boolean;
    attempts: DeliveryAttempt[]; createdAt: string;
  }

  interface Finding {
    id: string; severity: "error" | "warning"; message: string; fix?: string;
    requests: string[]; payments?: string[]; webhooks?: string[]; rows?: BookRow[]; ledger?: Payment[];
  }
  interface BookRow { order: string; status: string; payment?: string; key?: string; amount?: string; fulfilled?: number; reversed?: number }
  interface Verdict {
    result: string; findings: Finding[]; reasons?: string[];
    usage: Record<string, { payments: number; operations: number }>;
  }
}

package bob

import (
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

var (
	jsonHeader   = []provider.Field{{Name: "Content-Type", Value: "application/json; charset=utf-8"}}
	replayHeader = []provider.Field{jsonHeader[0], {Name: "X-Idempotent-Replayed", Value: "true"}}
)

// encode cannot fail: answers hold only plain values, and bad UTF-8 is replaced.
func encode(value any) []byte {
	body, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	return body
}

func serve(status int, body any) provider.Response {
	return provider.Response{Status: status, Header: jsonHeader, Body: encode(body), Outcome: provider.Served}
}

type envelope[T any] struct {
	Success bool      `json:"success"`
	Data    T         `json:"data"`
	Meta    *pageMeta `json:"meta,omitzero"`
}

func succeed[T any](status int, data T) provider.Response {
	return serve(status, &envelope[T]{Success: true, Data: data})
}

// nullable is a text that is written as null when it is empty.
type nullable string

func (n nullable) MarshalJSONTo(out *jsontext.Encoder) error {
	if n == "" {
		return out.WriteToken(jsontext.Null)
	}
	return out.WriteToken(jsontext.String(string(n)))
}

// problem is one entry of Bob's catalogue of errors.
type problem struct {
	status              int
	code, title, detail string
	outcome             provider.Outcome
}

var (
	errValidation   = problem{400, "ERR_VALIDATION_001", "Erro de Validação", "Os dados enviados são inválidos.", provider.Refused}
	errNotPending   = problem{400, "ERR_TRANSACTION_002", "Status Inválido", "A transação não está aguardando pagamento.", provider.Refused}
	errNotSandbox   = problem{400, "ERR_SANDBOX_002", "Transação de Produção", "Só transações de teste podem ser simuladas.", provider.Refused}
	errBadKey       = problem{401, "ERR_AUTH_009", "Não Autenticado", "A chave de API está ausente ou não é válida.", provider.Refused}
	errForbidden    = problem{403, "ERR_AUTHZ_001", "Acesso Negado", "Esta chave não permite a operação.", provider.Refused}
	errBlocked      = problem{403, "FRAUD_DETECTED", "Cliente Bloqueado", "O cliente não pode realizar transações.", provider.Refused}
	errNoPayment    = problem{404, "ERR_TRANSACTION_001", "Transação Não Encontrada", "Não há transação com este id.", provider.Refused}
	errNoCustomer   = problem{404, "ERR_CUSTOMER_001", "Cliente Não Encontrado", "Não há cliente com este id.", provider.Refused}
	errNotFound     = problem{404, "ERR_NOT_FOUND", "Não Encontrado", "O recurso solicitado não existe.", provider.Refused}
	errKeyBusy      = problem{409, "ERR_IDEMPOTENCY_001", "Requisição em Andamento", "Outra requisição com esta chave ainda não terminou.", provider.KeyBusy}
	errDuplicate    = problem{409, "ERR_TRANSACTION_010", "Transação Duplicada", "Uma transação igual ainda está em processamento.", provider.KeyBusy}
	errTooLarge     = problem{413, errValidation.code, "Corpo Muito Grande", "O corpo excede o tamanho permitido.", provider.Refused}
	errMediaType    = problem{415, errValidation.code, "Tipo de Conteúdo Inválido", "O corpo deve ser application/json.", provider.Refused}
	errKeyMismatch  = problem{422, "ERR_IDEMPOTENCY_002", "Chave Já Utilizada", "Esta chave foi usada com outro corpo.", provider.KeyMismatch}
	errMethod       = problem{422, "ERR_INTEGRATION_006", "Método não disponível", "O projeto não aceita este método de pagamento.", provider.Refused}
	errAmountLimit  = problem{422, "ERR_AMOUNT_LIMIT", "Valor Acima do Limite", "O valor excede o máximo do projeto.", provider.Refused}
	errCardToken    = problem{422, "ERR_CARD_TOKEN", "Token de Cartão Inválido", "O token não pode pagar esta transação.", provider.Refused}
	errRateLimit    = problem{429, "ERR_RATE_LIMIT_001", "Rate Limit Excedido", "Aguarde antes de tentar novamente.", provider.Throttled}
	errInternal     = problem{500, "ERR_INTERNAL", "Erro Interno", "Não foi possível concluir a requisição.", provider.Failed}
	errNoGateway    = problem{503, "ERR_ALL_GATEWAYS_FAILED", "Serviço Indisponível", "Nenhum provedor concluiu o pagamento.", provider.Failed}
	errSandboxLimit = problem{507, errInternal.code, errInternal.title, errInternal.detail, provider.OverLimit}
)

// refusal is a problem met by one request.
type refusal struct {
	problem
	hint    string
	details any
}

func (p problem) because(format string, arguments ...any) *refusal {
	return &refusal{problem: p, hint: fmt.Sprintf(format, arguments...)}
}

func (f *refusal) answer(r *provider.Request) provider.Response {
	answer := serve(f.status, struct {
		Type      string `json:"type"`
		Title     string `json:"title"`
		Status    int    `json:"status"`
		Detail    string `json:"detail"`
		Instance  string `json:"instance"`
		ErrorCode string `json:"errorCode"`
		Details   any    `json:"details,omitzero"`
	}{f.code, f.title, f.status, f.detail, text.Clip(r.Path, 2048), f.code, f.details})
	answer.Outcome, answer.Hint = f.outcome, f.hint
	return answer
}

func (f *refusal) step(r *provider.Request) provider.Step { return done(f.answer(r)) }

func coreError(r *provider.Request, status int, retryAfter int64) provider.Response {
	chosen := errInternal
	var details any
	switch status {
	case http.StatusUnauthorized:
		chosen = errBadKey
	case http.StatusForbidden:
		chosen = errForbidden
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		chosen = errNotFound
	case http.StatusConflict:
		chosen = errKeyBusy
	case http.StatusTooManyRequests:
		chosen = errRateLimit
	case http.StatusServiceUnavailable:
		chosen = errNoGateway
		if retryAfter != 0 {
			details = map[string]int64{"retryAfterSeconds": retryAfter} // BOB-ERR-13
		}
	default:
		if status < http.StatusInternalServerError {
			chosen = errValidation
		}
	}
	chosen.status = status
	return (&refusal{problem: chosen, details: details}).answer(r)
}

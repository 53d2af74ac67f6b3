package bob

import (
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/bob/buyer"
)

const (
	checkoutPath  = browserPrefix + "/checkout/"
	challengePath = browserPrefix + "/3ds/"
)

// buttons gives the status that each button of a page leads to.
var buttons = map[string]status{"pay": paid, "fail": failed, "expire": expired}

// hosted is a transaction's page: a crypto checkout, a session's checkout, or a 3DS challenge.
type hosted struct {
	token, url string   // the token has the namespace's suffix
	session    *session // nil unless a checkout session made the transaction
	card       string   // a challenged card's brand and last digits
	// successURL is where the buyer goes once it is paid, and cancelURL after any other end.
	successURL, cancelURL string
}

// host gives a transaction its page. The URL starts with the address that the client used, since a
// mapped port makes the sandbox's own a wrong one.
func (t *transaction) host(r *provider.Request, path, tokenPrefix string) *hosted {
	s := t.account.service
	token := s.newID(tokenPrefix)
	s.pages[token] = t
	t.hosted = &hosted{token: token + s.Suffix, url: r.Scheme + "://" + r.Host + path + token + s.Suffix}
	return t.hosted
}

// servePage shows a buyer's page, takes its form, and answers its script.
func (s *service) servePage(r *provider.Request) (answer provider.Response) {
	t := s.pages[r.Credential]
	switch {
	case t == nil || t.challenged() != (r.Route.Name == routeChallengePage):
		return buyer.Refuse(http.StatusNotFound, "No payment has this link. The sandbox forgets its payments when it is reset or restarted.")
	case r.Method == http.MethodPost:
		return t.press(r)
	case r.Query == "status":
		return buyer.Status(t.status.String())
	case r.Query == "return":
		return t.redirectToShop(r)
	}
	page := t.page()
	s.unlocked(func() { answer = page.Render() })
	return answer
}

// press carries out a button. One that comes too late changes nothing, and the buyer goes where the
// real outcome leads.
func (t *transaction) press(r *provider.Request) provider.Response {
	form, _ := url.ParseQuery(string(r.Body))
	next, known := buttons[form.Get("action")]
	if !known {
		return buyer.Refuse(http.StatusBadRequest, "The form must hold action=pay, action=fail or action=expire.")
	}
	if t.status.leadsTo(next) {
		t.become(next, t.account.now())
	}
	return t.redirectToShop(r)
}

// redirectToShop leads to the shop once the payment has ended, and otherwise to the page itself.
func (t *transaction) redirectToShop(r *provider.Request) provider.Response {
	if target := t.returnURL(); !t.status.isOpen() && isWebURL(target) {
		return buyer.Redirect(target)
	}
	return buyer.Redirect(r.Path)
}

func (t *transaction) returnURL() string {
	if t.paidAt != 0 {
		return t.hosted.successURL
	}
	return t.hosted.cancelURL
}

func (t *transaction) page() *buyer.Page {
	o := orderIn(t.body)
	page := &buyer.Page{
		Challenge: t.challenged(), Shop: t.account.project.Name, Payment: t.id, Customer: o.Customer.Value.Name.Value,
		Amount: reais(t.cents), Method: t.method.String(), Status: t.status.String(),
		PixCode: t.pixCode(), Card: t.hosted.card, Expires: t.expires.time(),
		Open: t.status.isOpen(), CanExpire: t.status.leadsTo(expired),
	}
	if t.status == pending && t.fate != pending {
		page.Fate = fmt.Sprintf("Left alone, it is %s %d seconds after it was created.", t.fate, settleAfter/time.Second)
	}
	if t.method == crypto {
		page.Dollars = fmt.Sprintf("US$ %.2f", float64(t.dollarCents())/100)
	}
	if target := t.returnURL(); isWebURL(target) {
		page.ReturnURL = target
	} else {
		page.RefusedURL = target
	}
	if session := t.session(); session == nil {
		page.Items = []buyer.Item{{Name: o.product(), Quantity: int64(o.Payment.Value.Quantity.Or(1))}}
	} else {
		for _, entry := range session.items {
			item := &entry.Value
			page.Items = append(page.Items,
				buyer.Item{Name: item.Name.Value, Quantity: int64(item.Quantity.Value), Price: reais(int64(item.UnitAmountCents.Value))})
		}
	}
	return page
}

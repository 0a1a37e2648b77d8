package api

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/web"
)

// About is what the console needs to know before anybody has signed in.
type About struct {
	Version  string `json:"version"`
	Timezone string `json:"timezone" doc:"Of schedules and quiet hours that name none"`
	Demo     *Demo  `json:"demo,omitzero" doc:"Set only by notifyhub demo"`
}

// Demo opens a throwaway server to anybody.
type Demo struct {
	Operators map[auth.Role]string `json:"operators" doc:"An account's name for each role"`
	Password  string               `json:"password" doc:"Of those accounts"`
	Inboxes   []DemoInbox          `json:"inboxes"`
}

// DemoInbox is a sample recipient.
type DemoInbox struct {
	Name  string `json:"name"`
	Token string `json:"token"`
}

func (a *API) siteRoutes(router *gin.Engine) {
	site := gin.WrapH(web.Handler())
	for _, path := range []string{"/", "/inbox", "/widget.js", "/assets/:file"} {
		router.Match([]string{http.MethodGet, http.MethodHead}, path, site)
	}
	handle(a, route{"GET /about", "about", "The server's version and time zone, and whether it is a demo", anybody},
		func(call, *struct{}) (*reply[About], error) { return answer(a.c.About, nil) })
}

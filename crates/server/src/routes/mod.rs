//! From HTTP to the service's functions, by the table of routes.

mod asked;
mod openapi;
mod receive;
mod send;
mod traffic;

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, on};
use axum::{Json, Router};
use http::StatusCode;
use http::header::{CACHE_CONTROL, CONTENT_TYPE, EXPECT, RANGE};
use http_body_util::BodyExt;
use tacita_api::messages::DropQuery;
use tacita_api::{Code, Route};

use self::asked::Asked;
pub(crate) use self::receive::Received;
use self::traffic::Lane::{Quick, Slow};
pub(crate) use self::traffic::Traffic;
use crate::caller::Caller;
use crate::database::Sql;
use crate::drops::check_may_share;
use crate::error::{Outcome, require};
use crate::key_log::KeyLog;
use crate::service::Instance;
use crate::{Service, refuse};

impl Service {
    /// Every route of the table, and nothing else.
    pub fn router(&self) -> Router {
        let router = Route::ALL.iter().fold(Router::new(), |router, &route| {
            let row = route.describe();
            let method = MethodFilter::try_from(row.method).expect("the table has usual methods");
            let handler = async move |State(service): State<Self>, request: Request| {
                ([(CACHE_CONTROL, "no-store")], service.answer(route, request).await)
            };
            router.route(&row.template.replace("{name}", "{*name}"), on(method, handler))
        });
        router
            .method_not_allowed_fallback(async || refuse(Code::WrongMethod))
            .with_state(self.clone())
    }

    async fn answer(&self, route: Route, request: Request) -> Outcome<Response> {
        let (head, body) = request.into_parts();
        let mut asked = Asked::read(route, head, self.0.clock.now()).await?;
        let largest = route.describe().largest;
        require(body.size_hint().lower() <= largest, Code::TooLarge)?;
        Ok(match route {
            Route::Login => {
                let (claim, body) = (asked.claim()?, self.receive(body, largest).await?);
                Json(self.block(Slow, move |it| it.login(&claim, &body.to_vec()?)).await?)
                    .into_response()
            }
            Route::Account => {
                let report =
                    |_: &Instance, caller: Caller| Ok(caller.standing.report(caller.member));
                Json(self.as_member(&mut asked, report).await?).into_response()
            }
            Route::List => {
                let query = asked.query();
                Json(self.as_member(&mut asked, move |it, caller| it.list(&caller, &query?)).await?)
                    .into_response()
            }
            Route::Get => {
                let name = asked.name().map_err(|_| Code::NoObject);
                let found = self.as_member(&mut asked, move |it, caller| it.find(&caller, &name?));
                self.send(found.await?, asked.head.headers.get(RANGE)).await?
            }
            Route::Put => done(self.put(asked, body).await?),
            Route::Delete => {
                let (caller, name) = (self.member(&mut asked).await?, asked.name()?);
                done(self.block(Slow, move |it| it.remove(&caller, &name)).await?)
            }
            Route::LeaveDrop => done(self.leave_drop(asked, body, largest).await?),
            Route::WithdrawDrop => {
                let (caller, key) = (self.member(&mut asked).await?, asked.drop_key()?);
                done(self.block(Slow, move |it| it.withdraw_drop(&caller, key)).await?)
            }
            Route::FillDrop => {
                let (key, body) = (asked.drop_key()?, self.receive(body, largest).await?);
                done(self.block(Quick, move |it| it.fill_drop(key, &body.to_vec()?)).await?)
            }
            Route::OpenDrop => {
                let key = asked.drop_key()?;
                self.block(Quick, move |it| it.open_drop(key)).await?.into_response()
            }
            Route::LogKey => Json(self.0.key_log.key()).into_response(),
            Route::LogCheckpoint => {
                self.read(|it, sql| Ok(it.key_log.checkpoint(sql)?)).await?.into_response()
            }
            Route::LogEntries => {
                let query = asked.query()?;
                Json(self.read(move |_, sql| KeyLog::entries(sql, query)).await?).into_response()
            }
            Route::LogInclusions => {
                let (account, query) = (asked.account().ok_or(Code::Malformed)?, asked.query()?);
                Json(self.read(move |_, sql| KeyLog::inclusions(sql, account, query)).await?)
                    .into_response()
            }
            Route::LogConsistency => {
                let query = asked.query()?;
                Json(self.read(move |_, sql| KeyLog::consistency(sql, query)).await?)
                    .into_response()
            }
            Route::OpenApi => {
                ([(CONTENT_TYPE, "application/json")], openapi::DOCUMENT.as_str()).into_response()
            }
        })
    }

    async fn put(&self, mut asked: Asked, body: Body) -> Outcome<()> {
        let (name, size) = (asked.name(), body.size_hint().exact());
        let admit = move |instance: &Instance, caller: Caller| {
            let admitted = name.and_then(|name| {
                let size = size.ok_or(Code::NoLength)?;
                instance.admit(&caller, &name, size)?;
                Ok((name, size, instance.traffic.share(caller.account, size)?))
            });
            Ok((caller, admitted))
        };
        let (caller, admitted) = self.as_member(&mut asked, admit).await?;
        let (name, size, share) = match admitted {
            Ok(admitted) => admitted,
            Err(failure) => return skip(&asked, body).await.and(Err(failure)),
        };
        let body = self.receive(body, size).await?;
        let put = move |instance: &Instance| {
            let _share = share;
            instance.put(&caller, &name, &body)
        };
        self.block(Slow, put).await
    }

    async fn leave_drop(&self, mut asked: Asked, body: Body, largest: u64) -> Outcome<()> {
        let caller = self.member(&mut asked).await?;
        if let Err(failure) = check_may_share(&caller.standing) {
            return skip(&asked, body).await.and(Err(failure));
        }
        let (key, DropQuery { seconds }) = (asked.drop_key()?, asked.query()?);
        let _share = self.0.traffic.share(caller.account, largest)?;
        let body = self.receive(body, largest).await?;
        let leave = move |instance: &Instance| {
            let content = body.to_vec()?;
            caller.digest.check(&content)?;
            instance.leave_drop(&caller, key, seconds, &content)
        };
        self.block(Slow, leave).await
    }

    async fn member(&self, asked: &mut Asked) -> Outcome<Caller> {
        self.as_member(asked, |_, caller| Ok(caller)).await
    }

    /// Verifies the request, and does `work` on the same thread.
    async fn as_member<T: Send + 'static>(
        &self,
        asked: &mut Asked,
        work: impl FnOnce(&Instance, Caller) -> Outcome<T> + Send + 'static,
    ) -> Outcome<T> {
        let (claim, method) = (asked.claim()?, asked.head.method.clone());
        self.block(Quick, move |it| work(it, it.authenticate(&claim, &method)?)).await
    }

    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Instance, &mut Sql<'_>) -> Outcome<T> + Send + 'static,
    ) -> Outcome<T> {
        self.block(Quick, |instance| instance.database.read(|sql| work(instance, sql))).await
    }
}

/// Reads a member's refused body to its end, since a client that is still sending would see a
/// broken connection and not the refusal. One that waits to be asked for its body is not asked.
async fn skip(asked: &Asked, mut body: Body) -> Outcome<()> {
    if !asked.head.headers.contains_key(EXPECT) && body.size_hint().exact().is_some() {
        while let Some(frame) = body.frame().await {
            frame.map_err(|_| Code::Malformed)?;
        }
    }
    Ok(())
}

fn done((): ()) -> Response {
    StatusCode::NO_CONTENT.into_response()
}

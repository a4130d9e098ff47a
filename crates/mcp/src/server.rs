//! The protocol's requests, in both of its eras.
//!
//! Before 2026-07-28 a server asks the client by a request of its own, and a subscription lasts
//! until it is withdrawn. Since then a question is a result that the client answers by calling
//! again, and a subscription is one long request.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use pawl_core::{Error, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ClientResult, ElicitResult,
    Implementation, InputRequest, InputRequiredResult, ListResourcesResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
    ResourceContents, ResourceUpdatedNotificationParam, ServerCapabilities, ServerConfig,
    ServerRequest, SubscribeRequestParams, SubscriptionFilter, UnsubscribeRequestParams,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;

use crate::job::Job;
use crate::person::Question;
use crate::resources::{RESOURCES, Resource, Resources};
use crate::tool::{self, Effect, Step, Tool};
use crate::{Options, schema, short, tools};

const INSTRUCTIONS: &str = "\
Pawl says whether a change breaks, leaks or weakens anything. Call `check` with `fast` while you \
edit, and without it before you say that work is done. Only `pass` is a pass. Mend the cause of a \
finding; never weaken a test or a check. A tool's `repo` is a repository's absolute path, needed \
only if that is not the server's folder. `left_out` counts what a long result omits.";

const WAIT: &str = "wait";
const FORM: &str = "approval";

type Context = RequestContext<RoleServer>;
type Reply<T> = Result<T, ErrorData>;

pub(crate) struct Server {
    options: Options,
    tools: Vec<Arc<Tool>>,
    resources: Arc<Resources>,
    /// The jobs that outlasted their call, by handle.
    jobs: Mutex<BTreeMap<String, Job<Step>>>,
    /// The questions that a client has yet to answer, by a ticket that works once.
    questions: Mutex<BTreeMap<String, Question>>,
    /// By URI, for the older era.
    subscriptions: Mutex<BTreeMap<String, JoinHandle<()>>>,
}

#[derive(Deserialize, JsonSchema)]
struct Wait {
    handle: String,
}

impl Server {
    pub(crate) fn new(options: Options) -> Result<Self> {
        let resources = Arc::new(Resources::new(options.dir.clone()));
        let mut tools = tools::of(&options.groups, &resources)?;
        tools.retain(|tool| !options.read_only || tool.effect == Effect::Reads);
        Ok(Self {
            options,
            tools: tools.into_iter().map(Arc::new).collect(),
            resources,
            jobs: Mutex::default(),
            questions: Mutex::default(),
            subscriptions: Mutex::default(),
        })
    }

    async fn call(
        &self,
        call: CallToolRequestParams,
        request: &Context,
    ) -> Result<CallToolResponse> {
        if let Some(ticket) = &call.request_state
            && let Some(question) = self.questions.lock().await.remove(ticket)
        {
            let answer = call.input_responses.and_then(|mut it| it.remove(FORM));
            return decide(question, answer.and_then(|it| serde_json::from_value(it).ok())).await;
        }
        let (handle, mut job) = self.job(call).await?;
        match job.follow(request, self.options.patience).await.transpose()? {
            Some(Step::Done(value)) => Ok(done(value)),
            Some(Step::Ask(question)) => self.ask(question, request).await,
            None => {
                let running = json!({
                    "handle": handle,
                    "progress": job.progress.to_string(),
                    "help": "there is no result yet; call `wait` with this handle",
                });
                self.jobs.lock().await.insert(handle, job);
                Ok(done(json!({ "running": running })))
            }
        }
    }

    /// Starts the job that a call asks for, or finds the one that it waits for.
    async fn job(&self, call: CallToolRequestParams) -> Result<(String, Job<Step>)> {
        let arguments = call.arguments.unwrap_or_default();
        if let Some(tool) = self.tools.iter().find(|tool| tool.name == call.name).cloned() {
            let dir = self.options.dir.clone();
            return Ok((ticket(), Job::start(move |caller| tool.run(&dir, arguments, caller))));
        }
        let Wait { handle } = tool::parse(arguments)?;
        self.jobs.lock().await.remove_entry(&handle).ok_or_else(|| {
            Error::usage(format!("no work has the handle `{handle}`"))
                .hint("a result is given only once; call its tool again")
        })
    }

    async fn ask(&self, question: Question, request: &Context) -> Result<CallToolResponse> {
        let elicitation = request.client_capabilities().and_then(|it| it.elicitation);
        if !elicitation.is_some_and(|it| it.supports_form()) {
            return Err(question.unanswered());
        }
        let form = question.form()?;
        if request.protocol_version().is_some_and(|it| !it.has_initialize()) {
            let (forms, ticket) = ([(FORM.to_owned(), InputRequest::Elicitation(form))], ticket());
            self.questions.lock().await.insert(ticket.clone(), question);
            return Ok(InputRequiredResult::new(Some(forms.into()), Some(ticket)).into());
        }
        let asking = request.peer.send_request(ServerRequest::ElicitRequest(form));
        match request.ct.run_until_cancelled(asking).await {
            Some(Ok(ClientResult::ElicitResult(answer))) => decide(question, Some(answer)).await,
            _ => Err(question.unanswered()),
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let offers = ServerCapabilities::builder().enable_tools().enable_resources();
        ServerConfig::new(offers.enable_resources_subscribe().build())
            .with_server_info(Implementation::new("pawl", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Reply<ListToolsResult> {
        let words = "Get the result of a call that returned `running`.";
        let wait = tool::describe(WAIT, Effect::Reads, words, schema::input::<Wait>());
        let tools = self.tools.iter().map(|tool| tool.describe()).chain([wait]);
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: Context,
    ) -> Reply<CallToolResponse> {
        let names: Vec<_> = self.tools.iter().map(|tool| tool.name).chain([WAIT]).collect();
        if !names.contains(&&*call.name) {
            let hint = "`--tools` and `--read-only` decide which tools `pawl mcp` offers";
            let error = Error::unknown("tool", &call.name, &names, hint);
            return Err(refusal(ErrorData::invalid_params, &error));
        }
        Ok(self.call(call, &request).await.unwrap_or_else(|error| {
            CallToolResult::structured_error(short::of(json!({ "error": error }))).into()
        }))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Reply<ListResourcesResult> {
        Ok(ListResourcesResult::with_all_items(RESOURCES.iter().map(Resource::describe).collect()))
    }

    async fn read_resource(
        &self,
        read: ReadResourceRequestParams,
        _: Context,
    ) -> Reply<ReadResourceResponse> {
        let resource = resource(&read.uri)?;
        let text = self.resources.read(resource).await;
        let text = text.map_err(|error| refusal(ErrorData::internal_error, &error))?;
        let contents =
            ResourceContents::text(text, resource.uri).with_mime_type(resource.mime_type);
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    async fn subscribe(&self, wish: SubscribeRequestParams, request: Context) -> Reply<()> {
        let mut subscription = self.resources.subscribe(vec![resource(&wish.uri)?]);
        let task = tokio::spawn(async move {
            loop {
                for uri in subscription.changed().await {
                    let note = ResourceUpdatedNotificationParam::new(uri);
                    _ = request.peer.notify_resource_updated(note).await;
                }
            }
        });
        self.subscriptions.lock().await.insert(wish.uri, task).inspect(JoinHandle::abort);
        Ok(())
    }

    async fn unsubscribe(&self, wish: UnsubscribeRequestParams, _: Context) -> Reply<()> {
        self.subscriptions.lock().await.remove(&wish.uri).inspect(JoinHandle::abort);
        Ok(())
    }

    fn accepted_subscription_filter(
        &self,
        wish: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        let mut accepted = wish.clone();
        for uris in accepted.resource_subscriptions.iter_mut() {
            uris.retain(|uri| Resource::find(uri).is_some());
        }
        Some(accepted)
    }

    async fn listen(&self, listener: SubscriptionContext) -> Reply<()> {
        let uris = listener.accepted().resource_subscriptions.iter().flatten();
        let wanted = uris.filter_map(|uri| Resource::find(uri)).collect();
        let mut subscription = self.resources.subscribe(wanted);
        let until = &listener.request_context().ct;
        while let Some(uris) = until.run_until_cancelled(subscription.changed()).await {
            for uri in uris {
                _ = listener.sink().notify_resource_updated(uri).await;
            }
        }
        Ok(())
    }
}

async fn decide(question: Question, answer: Option<ElicitResult>) -> Result<CallToolResponse> {
    Job::start(|_| question.answer(answer)).result().await.map(done)
}

fn done(value: Value) -> CallToolResponse {
    CallToolResult::structured(short::of(value)).into()
}

fn resource(uri: &str) -> Reply<&'static Resource> {
    Resource::find(uri).ok_or_else(|| {
        let uris: Vec<_> = RESOURCES.iter().map(|it| it.uri).collect();
        let error = Error::unknown("resource", uri, &uris, "`resources/list` shows them");
        refusal(ErrorData::resource_not_found, &error)
    })
}

/// An error of the protocol's own, for what is no tool's failure.
fn refusal(kind: fn(String, Option<Value>) -> ErrorData, error: &Error) -> ErrorData {
    kind(pawl_ops::redact(&error.to_string()).into_owned(), Some(short::of(json!(error))))
}

fn ticket() -> String {
    format!("{:016x}", RandomState::new().hash_one(()))
}

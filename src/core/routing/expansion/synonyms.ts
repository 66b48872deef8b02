/**
 * Everyday words of developer and office work, and the words that documentation uses for the same thing. Each line has
 * phrases that people type, a colon, and the related words. A phrase has at most three words and no apostrophe, and is
 * in its base form, since plurals and tenses are matched too. The table is model-written and knows no particular skill.
 */
export const SYNONYMS = `
broken, break, broke, busted, borked, doesnt work, not working, stopped working, isnt working, wont work, no longer: debug troubleshoot bug diagnose
crash, blow up, blew up, die, dying, explode, throw, fail, keeps failing: debug error failure troubleshoot
weird, strange, no idea why, cant figure, whats wrong, went wrong, wtf, figure out why, worked yesterday, used to work, track down: debug diagnose root cause investigate
no idea, no clue, driving me, sometimes, randomly, off by, is wrong, are wrong, comes back wrong, why is, why does, why do, not showing, doesnt show, doesnt update, doesnt load, wont load, wont start, nothing happens, blank page, white screen, happens when, cant reproduce, repro, ever since, suddenly, glitch, buggy, acting up: debug diagnose bug
hang, stuck, freeze, frozen, never finishes, deadlock: debug timeout deadlock concurrency
flaky, flake, intermittent, randomly fails, fails randomly, sometimes fails, passes locally: flaky test debug
slow, sluggish, laggy, lag, janky, jank, takes forever, take ages, too long, speed up, faster, crawl, snappy, bottleneck, secs, stutter, choppy, unresponsive, spinner, times out, cpu: performance optimize profiling latency
leak, out of memory, oom, eating memory, eats ram, ram, memory keeps: memory leak profiling heap
lighthouse, lcp, cls, inp, ttfb, pagespeed, load time, layout shift, first paint: web vitals performance
bundle, chunk, tree shake, first load, kb: bundle size performance bundler
rerender, re render: react render performance
ci, build is red, red build, checks failing, failing check, is red, went red, go green, gha: ci pipeline actions workflow failing
jenkins, circleci, buildkite, travis, runner: ci pipeline
ship, go live, push to prod, put online, roll out, rollout, to production, to prod, to staging, host: deploy deployment release launch
prod: production
roll back, revert, undo: rollback revert git
outage, is down, went down, are down, downtime, paged, on call, oncall, sev1, sev2, p0, on fire: incident response runbook
post mortem, postmortem, rca, write up outage, what happened: postmortem incident blameless
alert, notify me, page me, uptime, pager: monitoring alerting observability
log, trace, metric, otel, apm: observability logging monitoring
sla, slo, error budget: slo reliability
bill, spend, expensive, cheaper, pricey, save money, burning money: cost optimization billing budget
container, dockerize, containerize, image size, compose file: docker container dockerfile
pod, kubectl, helm, ingress, kustomize, eks, gke, aks: kubernetes cluster
tf, tfstate, iac, pulumi, cloudformation, provision, infra: terraform infrastructure
s3, ec2, lambda, iam, rds, cloudfront, dynamodb, sqs, ecs, cloudwatch: aws
gcp, cloud run, gcs, bq: google cloud
cert, ssl, https, tls: certificate tls
dns, nginx, load balancer, reverse proxy, vpc, firewall: network proxy dns
cron, nightly, every night, every morning, every day, every hour, recurring: schedule cron automation
commit, check in, stage: git commit message
rebase, squash, cherry pick, stash, force push, detached head, reflog, bisect, amend, wrong branch: git branch history
conflict, wont merge: merge conflict git resolve
pr, mr, merge request: pull request github
look over, take a look, sanity check, second pair, once over, lgtm, nit, go over, check my, look at my, before i merge: review feedback critique
poke holes, tear apart, roast, push back, devils advocate, be brutal, be honest, what am i missing, challenge, pressure test: critique challenge stress assumptions
reviewer, review comment, requested changes: review feedback comments address
diff, my changes: code review changes
whats new, what changed, what shipped, what we shipped, patch notes, release note: changelog release notes
cut a release, bump version, bump the version, tag, semver, publish: release version publish
bump, outdated, out of date, upgrade, latest version, dependabot, renovate: upgrade dependency update migration
port, move to, switch to, switch from, move from, convert to, move off, rewrite in: migrate migration convert
clean up, cleanup, tidy, messy, mess, spaghetti, untangle, split up, break up, too big, duplicated, dry, god class, simplify, hard to read: refactor simplify clean maintainability
unused, dead code, cruft: dead code unused cleanup
tech debt, legacy, hacky, inherited: technical debt refactor legacy
coupled, tangled, circular, boundaries, layering, folder structure, reorganize, restructure: architecture module design refactor
eslint, prettier, ruff, biome, flake8, linter, unformatted: lint format style
husky, before every commit, before each commit, git hook: pre commit hooks
monorepo, turbo, nx: monorepo workspace
scaffold, boilerplate, bootstrap, from scratch, new project, starter, spin up: scaffold setup template initialize
new to, walk me through, get up to, how does this, unfamiliar, new hire, new joiner, where is, ramp up: onboarding codebase explain overview
eli5, teach me, dont understand, dont get: explain learn tutorial
coverage, untested, no tests, add tests, write tests, jest, vitest, pytest, mocha, junit, rspec: test unit testing
e2e, end to end, click through, cypress, playwright, selenium, puppeteer, smoke test: e2e browser test playwright
tdd, test first, tests first, red green: test driven development tdd
mock, stub, fake, fixture: mock test fixture
load test, stress test, k6, hammer, concurrent users, handle traffic: load testing performance
screenshot, headless, open the page, in the browser: browser screenshot automation
scrape, crawl, pull from site: scraping crawl extract web
secure, safe, hack, exploit, vuln, cve, xss, csrf, ssrf, sql injection, owasp, pentest, harden, attacker, holes, other peoples, other users, someone elses, without logging in, brute force, abuse, bot, spam, sanitize, exposed, bypass: security vulnerability audit
api key, password, credential, leaked, hardcoded, dotenv: secrets credentials security
login, log in, sign in, signin, sign up, logout, logged out, sso, oauth, jwt, 2fa, mfa, magic link: authentication auth login oauth
role, permission, rbac, admin only, who can: authorization access permissions
gdpr, hipaa, soc2, soc 2, pii, ccpa, cookie banner, personal data, anonymize: compliance privacy
endpoint, route, rest, crud, pagination: api endpoint rest
swagger, openapi: openapi api specification
throttle, rate limit, too many requests: rate limiting api
realtime, real time, live update, socket: websocket realtime
queue, background job, worker, celery, rabbitmq: queue background jobs async
payment, subscription, credit card, refund, paywall, stripe: payment billing stripe
cache, redis, stale, cdn: caching cache
query, join, select, cte, group by, window function: sql query
mysql, sqlite, postgres, psql, pg, mariadb, supabase: database sql postgresql
add a column, new column, alter table, without downtime, zero downtime, schema change, drop column, rename column, backfill, alembic, flyway: migration schema database
table, foreign key, erd, normalize, data model: schema database table
seq scan, explain analyze, n+1, slow query, missing index, full scan: query optimization index sql
prisma, drizzle, sqlalchemy, typeorm, sequelize: orm database
mongo: mongodb
etl, elt, ingest, dag, airflow, dagster, prefect: data pipeline etl orchestration
warehouse, snowflake, redshift, bigquery, databricks, lakehouse: warehouse sql analytics
dataframe, df, pandas, polars, groupby: dataframe pandas data
dupe, duplicate, dedupe, null, missing value, nan, dirty data, outlier, bad rows, dont match, dont add up: data quality cleaning validation
eda, dig into, explore, whats in, look at data, crunch, trend, insight, breakdown: analysis explore data
chart, plot, graph, histogram, heatmap, scatter, viz, visualise, figure: visualization chart plot
dashboard, kpi, tableau, looker, power bi, metabase: dashboard metrics visualization
significant, p value, t test, anova, correlation, confidence interval, sample size, stats, regression: statistical analysis hypothesis
ab test, a b, split test, variant, experiment, holdout: experiment ab testing
forecast, predict, projection, seasonal, next quarter: forecasting prediction time series
churn, retention, cohort, funnel, drop off, dau, mau, ltv: retention cohort analytics churn
ml, train, classifier, overfit, hyperparameter, xgboost, sklearn, accuracy, epoch, loss: machine learning model training scikit
finetune, fine tune, lora, qlora, sft: fine tuning training llm
gpu, cuda, vram, torch: gpu cuda pytorch
rag, embedding, vector, semantic search, chat with: rag retrieval embedding vector
llm, gpt, chatbot, system prompt, hallucinate: llm prompt ai
as a tool, tool server, connector, expose to claude: mcp server tool
claude md, agents md, cursorrules, house rules, every session, keep telling, conventions: agents instructions rules conventions
next session, pick up later, where we are, where we left, hand over, hand off: handoff context summary
notebook, colab: jupyter notebook
ugly, prettier, look better, look nicer, look good, looks bad, looks off, bland, boring, dated, polish, spruce, modern, pop, generic, restyle, redesign: design ui visual styling frontend
css, padding, margin, flexbox, flex, grid, center, align, overflow, spacing, z index, overlap: css layout styling
mobile, phone, small screen, tablet, breakpoint, ipad: responsive mobile layout
inconsistent, consistent, all different, style guide: consistency system standards
dark mode, light mode, palette, color, colour, font, typography: theme color design tokens
button, modal, dropdown, navbar, sidebar, tooltip, dialog, widget, carousel, form: component ui frontend
landing page, homepage, home page, hero, website, site, web page: landing page website frontend
animate, transition, fade, hover, slide in: animation motion
screen reader, aria, wcag, contrast, keyboard, alt text, tab order, voiceover, focus, blind, axe: accessibility wcag
translate, translation, locale, localize, l10n, rtl, multilingual, spanish, french, german, japanese: internationalization localization translation
figma, mockup, wireframe, mock up: design figma prototype
ux, confusing, usability, user flow: ux usability design
useeffect, usestate, usememo, jsx, props, hook: react component hooks
redux, zustand, global state, prop drilling: state management react
nextjs, next js, app router, server component, ssr, hydration: nextjs next react
ios, iphone, xcode, swiftui, testflight, app store: ios swift mobile
android, gradle, play store, apk: android kotlin mobile
type error, generics, tsc, tsconfig, typing, strict mode: typescript types
venv, pip, poetry, uv, conda, virtualenv: python package environment
golang, goroutine: go golang
bash, zsh, shell, one liner: shell bash script
cli, command line: cli command terminal
deck, slide, presentation, keynote, powerpoint, pitch, talk: presentation slides pptx deck
spreadsheet, sheet, excel, workbook, pivot, vlookup, formula: spreadsheet xlsx formulas
word doc, word file, word document, track changes, tracked changes, redline, letterhead, letter, memo: docx document
scan, scanned, ocr, fillable: pdf ocr extract
poster, flyer, banner, infographic, artwork, illustration, thumbnail, cover, graphic, brochure, sticker, art: design visual image art poster
logo, icon, favicon, on brand, brand color, look and feel: brand logo identity
photo, picture, pic, img: image
clip, footage, recording, subtitle, caption, podcast, transcribe: video audio transcript
diagram, flowchart, flow chart, draw, sketch, uml, boxes and arrows, map out: diagram mermaid architecture
readme, docstring, jsdoc, document, write up, writeup, how to guide, wiki: documentation readme writing
adr, rfc, design doc, tradeoff, trade off, pros and cons, should we use, which is better: decision architecture adr design
microservice, monolith, scale, system design, structure: architecture design
prd, requirement, one pager, feature spec, scope, acceptance criteria: prd requirements specification product
ticket, story, backlog, jira, epic, bug report, file a bug: issue ticket story backlog
break down, steps, game plan, plan out, where to start, approach, milestone: plan planning tasks implementation
idea, think through, spitball, bounce, riff, options, not sure how, not sure what, vague, thinking about, thinking of, flesh out, half baked: brainstorm ideas explore
prioritize, what first, what next, rice, roadmap: prioritization roadmap
sprint, velocity, estimate, story point, grooming: sprint planning estimation agile
retro, went well: retrospective
okr, goal, north star: okr goals metrics
standup, stand up, weekly update, status update, my boss, my manager, leadership, exec, stakeholder, all hands: status update stakeholder report communication
meeting, call notes, minutes, action item, agenda, transcript, 1 1: meeting notes summary
tldr, tl dr, recap, sum up, gist, boil down, condense, digest: summarize summary
proofread, typo, grammar, reword, rephrase, wordy, tighten, punchier, tone, sounds like, robotic, reads like: editing writing copy humanize
blog, article, post, newsletter, essay: content writing blog article
headline, tagline, slogan, cta, copy, blurb, wording: copywriting copy marketing
tweet, linkedin, twitter, instagram, tiktok, thread, reddit: social media post
mail, inbox, reply, drip, outreach, follow up: email
announce, launch, product hunt, gtm: launch announcement marketing
rank, ranking, serp, meta tag, sitemap, on google, search traffic, organic, backlink, search console, keyword: seo search
conversion, convert, bounce rate, signups, nobody signs: conversion cro optimization
ad, adwords, ppc, roas, campaign: ads advertising campaign
ga4, gtm, mixpanel, amplitude, posthog, utm, track event, pixel: analytics tracking
competitor, competition, rival, stack up, alternative: competitive competitor analysis
price, charge, tier, freemium, monetize: pricing
interview, survey, persona, nps, user feedback: user research interview feedback
look into, look up, find out, deep dive, read up: research investigate
paper, arxiv, cite, citation, bibliography, pubmed, related work, manuscript, thesis: literature paper research citation
contract, nda, terms, tos, clause, license: legal contract
invoice, receipt, expense, reconcile, p l, revenue, runway, cash flow, mrr, arr, valuation: financial finance accounting
resume, cv, cover letter, job description, candidate, hire: resume hiring recruiting
customer, complaint, angry, support ticket, helpdesk: customer support
calendar, invite, reschedule, free slot: calendar schedule event
feature flag, toggle, kill switch, canary: feature flags rollout
lent, lente, lenteur, lento, lenta, langsam, secondes, segundos, sekunden, tarda, dauert: performance optimize slow
erreur, plante, marche pas, fonctionne pas, fehler, kaputt, stürzt, funktioniert nicht, geht nicht, falla, fallo, no funciona, erro: debug error bug
relis, relire, revue, prüfe, prüfen, schau, revisa, revisar: review
sécurité, faille, sicherheit, seguridad, segurança: security
prueba, teste, testen: test
déployer, déploie, despliega, desplegar, deployen: deploy
graphique, courbe, diagramm, grafik, gráfico, gráfica: chart visualization
tableur, tabelle, hoja de cálculo, planilha: spreadsheet
diapo, présentation, folien, präsentation, diapositiva, presentación: presentation slides
données, daten, datos, dados: data
requête, abfrage, consulta: query sql
résume, résumé, zusammenfassung, fasse, resumen: summarize
rapport, bericht, informe, relatório: report
clavier, tastatur, teclado, accessibilité, barrierefrei, accesibilidad: accessibility keyboard
moche, hässlich, feo, diseño: design ui
`;

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.onceward_admissions (
    run_id uuid NOT NULL,
    effect text NOT NULL,
    attempt integer NOT NULL,
    name text NOT NULL,
    recovery text NOT NULL,
    epoch integer NOT NULL,
    worker text NOT NULL,
    dispatch_by timestamp with time zone NOT NULL,
    quiet_at timestamp with time zone NOT NULL,
    effect_key uuid
);
CREATE TABLE public.onceward_alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.onceward_areas (
    run_id uuid NOT NULL,
    location text NOT NULL,
    owner_hash uuid NOT NULL,
    writers integer NOT NULL,
    quiet_at timestamp with time zone NOT NULL,
    discarded boolean NOT NULL
);
CREATE TABLE public.onceward_artifacts (
    id uuid NOT NULL,
    run_id uuid NOT NULL,
    size bigint NOT NULL,
    sha256 text NOT NULL,
    media_type text NOT NULL,
    name text,
    tool text,
    call_id text,
    step integer,
    index integer,
    chunk_hashes bytea NOT NULL,
    location text,
    created_at timestamp with time zone NOT NULL
);
CREATE TABLE public.onceward_chores (
    run_id uuid NOT NULL,
    chore text NOT NULL,
    ref text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    wake_at timestamp with time zone NOT NULL,
    tries integer
);
CREATE TABLE public.onceward_chunks (
    artifact_id uuid NOT NULL,
    number integer NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE public.onceward_commands (
    id text NOT NULL,
    digest text NOT NULL,
    action text NOT NULL,
    owner text,
    key text,
    session_id uuid,
    run_id uuid,
    receipt text,
    created_at timestamp with time zone NOT NULL
);
CREATE TABLE public.onceward_cooldowns (
    model text NOT NULL,
    until timestamp with time zone NOT NULL
);
CREATE TABLE public.onceward_delegate_packages (
    run_id uuid NOT NULL,
    data text NOT NULL
);
CREATE TABLE public.onceward_delegate_verdicts (
    run_id uuid NOT NULL,
    data text NOT NULL
);
CREATE TABLE public.onceward_delegates (
    run_id uuid NOT NULL,
    session_id uuid NOT NULL,
    data text NOT NULL,
    deadline timestamp with time zone
);
CREATE TABLE public.onceward_early_stops (
    run_id uuid NOT NULL,
    owner text NOT NULL,
    data text NOT NULL,
    created_at timestamp with time zone NOT NULL
);
CREATE TABLE public.onceward_events (
    run_id uuid NOT NULL,
    seq integer NOT NULL,
    type text NOT NULL,
    at timestamp with time zone NOT NULL,
    data text NOT NULL
);
CREATE TABLE public.onceward_gate_passes (
    holder uuid NOT NULL,
    attempt integer NOT NULL,
    gate_id text NOT NULL,
    is_place boolean NOT NULL,
    weight bigint NOT NULL,
    until timestamp with time zone NOT NULL
);
CREATE TABLE public.onceward_gate_queue (
    run_id uuid NOT NULL,
    effect text NOT NULL,
    gate_id text NOT NULL,
    key text,
    wait_id text NOT NULL,
    weight bigint NOT NULL,
    party text NOT NULL,
    round bigint NOT NULL,
    since timestamp with time zone NOT NULL,
    turn_until timestamp with time zone
);
CREATE TABLE public.onceward_gates (
    id text NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    capacity bigint,
    seconds double precision,
    used bigint NOT NULL,
    check_at timestamp with time zone,
    opens_at timestamp with time zone,
    paced_until timestamp with time zone,
    ceiling integer,
    plateau double precision
);
CREATE TABLE public.onceward_kept_events (
    session_id uuid NOT NULL,
    number bigint NOT NULL,
    run_id uuid,
    owner text NOT NULL,
    name text NOT NULL,
    value text NOT NULL,
    created_at timestamp with time zone NOT NULL
);
CREATE TABLE public.onceward_notes (
    run_id uuid NOT NULL,
    kind text NOT NULL,
    subject text NOT NULL,
    effect text NOT NULL,
    attempt integer NOT NULL,
    text text NOT NULL,
    at timestamp with time zone NOT NULL
);
CREATE TABLE public.onceward_plan_revisions (
    plan_id uuid NOT NULL,
    revision integer NOT NULL,
    session_id uuid NOT NULL,
    base integer NOT NULL,
    made uuid,
    action text NOT NULL,
    data text NOT NULL,
    at timestamp with time zone NOT NULL
);
CREATE TABLE public.onceward_plans (
    id uuid NOT NULL,
    session_id uuid NOT NULL,
    owner text NOT NULL,
    planner text NOT NULL,
    session text NOT NULL,
    snapshot text NOT NULL,
    spec text NOT NULL,
    pending_since timestamp with time zone
);
CREATE TABLE public.onceward_refusals (
    id uuid NOT NULL,
    at timestamp with time zone NOT NULL,
    action text NOT NULL,
    owner text,
    key text,
    run_id text,
    code text NOT NULL,
    message text NOT NULL
);
CREATE TABLE public.onceward_run_tool_sets (
    run_id uuid NOT NULL,
    digest text NOT NULL,
    schemas text NOT NULL
);
CREATE TABLE public.onceward_runs (
    id uuid NOT NULL,
    owner text NOT NULL,
    session text NOT NULL,
    session_id uuid NOT NULL,
    "position" integer NOT NULL,
    kind text NOT NULL,
    agent text NOT NULL,
    parent_id uuid,
    spec text NOT NULL,
    config text,
    status text NOT NULL,
    version integer NOT NULL,
    seq integer NOT NULL,
    epoch integer NOT NULL,
    claim text,
    worker text,
    takeovers integer NOT NULL,
    lease_until timestamp with time zone,
    wake_at timestamp with time zone,
    parked boolean NOT NULL,
    lacking text,
    requests integer NOT NULL,
    lost_requests integer NOT NULL,
    tool_calls integer NOT NULL,
    input_tokens bigint,
    output_tokens bigint,
    active_seconds double precision NOT NULL,
    spilled_bytes bigint NOT NULL,
    message_bytes bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    stop_requested_at timestamp with time zone,
    ended_at timestamp with time zone,
    cached_tokens bigint,
    reasoning_tokens bigint,
    cost_nanos bigint,
    usage_checksum bigint,
    priority smallint DEFAULT '0'::smallint NOT NULL,
    dealt_until timestamp with time zone,
    CONSTRAINT onceward_runs_ended_ck CHECK (((ended_at IS NOT NULL) = (status = ANY (ARRAY['completed'::text, 'failed'::text, 'cancelled'::text]))))
);
CREATE TABLE public.onceward_schedules (
    owner text NOT NULL,
    name text NOT NULL,
    session text,
    definition text NOT NULL,
    active boolean NOT NULL,
    slot bigint NOT NULL,
    due_at timestamp with time zone NOT NULL,
    open_runs text NOT NULL,
    recent text NOT NULL,
    created_at timestamp with time zone NOT NULL
);
CREATE TABLE public.onceward_script_programs (
    script_id uuid NOT NULL,
    run_id uuid NOT NULL,
    program text NOT NULL
);
CREATE TABLE public.onceward_script_targets (
    run_id uuid NOT NULL,
    target text NOT NULL,
    held boolean NOT NULL,
    wait_id text,
    created_at timestamp with time zone NOT NULL
);
CREATE TABLE public.onceward_sessions (
    id uuid NOT NULL,
    owner text NOT NULL,
    name text NOT NULL,
    accepted integer NOT NULL,
    head integer NOT NULL
);
CREATE TABLE public.onceward_spend (
    id uuid NOT NULL,
    gate_id text NOT NULL,
    budget text NOT NULL,
    key text,
    starts_at timestamp with time zone NOT NULL,
    ends_at timestamp with time zone NOT NULL,
    requests bigint NOT NULL,
    unpriced_requests bigint NOT NULL,
    tokens bigint NOT NULL,
    cost_nanos bigint NOT NULL,
    unit text NOT NULL,
    capacity bigint
);
CREATE TABLE public.onceward_ticket_changes (
    ticket_id uuid NOT NULL,
    revision integer NOT NULL,
    session_id uuid NOT NULL,
    data text NOT NULL
);
CREATE TABLE public.onceward_tickets (
    id uuid NOT NULL,
    owner text NOT NULL,
    session_id uuid NOT NULL,
    number integer NOT NULL,
    status text NOT NULL,
    links text NOT NULL,
    data text NOT NULL
);
CREATE TABLE public.onceward_timers (
    run_id uuid NOT NULL,
    due_at timestamp with time zone NOT NULL,
    pending boolean NOT NULL,
    message_bytes bigint NOT NULL
);
CREATE TABLE public.onceward_tool_sets (
    digest text NOT NULL,
    schemas text NOT NULL
);
CREATE TABLE public.onceward_waits (
    run_id uuid NOT NULL,
    id text NOT NULL,
    kind text NOT NULL,
    data text NOT NULL,
    answer text,
    created_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone
);
CREATE TABLE public.onceward_workers (
    name text NOT NULL,
    agents text NOT NULL,
    slots integer NOT NULL,
    busy integer NOT NULL,
    state text NOT NULL,
    started_at timestamp with time zone NOT NULL,
    alive_until timestamp with time zone NOT NULL,
    stuck text,
    broker_id text,
    tools text
);
INSERT INTO public.onceward_admissions VALUES ('068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', '1.0', 1, 'pay', 'reconcile', 1, 'node-2', '2026-12-31 04:01:35.774476+00', '2026-12-31 04:03:45.774476+00', '9ef6eb28-ddb0-53bc-9c67-4fde4beed57d');
INSERT INTO public.onceward_admissions VALUES ('66d8c968-7bbe-5ef2-b98c-7e1cc2b87873', '1', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-31 04:01:36.053662+00', '2026-12-31 04:11:46.053662+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('2fba02f7-7f87-4297-ab5d-c842d09f9f5b', '1', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-31 04:01:36.177906+00', '2026-12-31 04:11:46.177906+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('3d676d15-1d3b-42d4-9377-fb830dcea2ec', '1', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-31 04:01:36.241704+00', '2026-12-31 04:11:46.241704+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('8f2e2ad6-27e5-4c49-af9b-91345cacb3dd', '1', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-31 04:01:36.279999+00', '2026-12-31 04:11:46.279999+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('8f2e2ad6-27e5-4c49-af9b-91345cacb3dd', '1.0', 1, 'email', 'reconcile', 1, 'node-2', '2026-12-31 04:01:36.293985+00', '2026-12-31 04:03:46.293985+00', '5a8f55c4-7180-518d-ae68-49d2c3974196');
INSERT INTO public.onceward_admissions VALUES ('8677871a-7a7a-4651-9155-25c195a4b605', '1', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-31 04:01:36.317327+00', '2026-12-31 04:11:46.317327+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', '1', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-31 04:01:36.336132+00', '2026-12-31 04:11:46.336132+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', '1.0', 1, 'report', 'read_only', 1, 'node-2', '2026-12-31 04:01:36.338383+00', '2026-12-31 04:03:46.338383+00', 'b7bf5b4d-fbcd-5d50-b4b2-f5da190c8082');
INSERT INTO public.onceward_admissions VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', '2', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-31 04:01:36.35303+00', '2026-12-31 04:11:46.35303+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', '1', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-31 04:01:36.40507+00', '2026-12-31 04:11:46.40507+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', '1.0', 1, 'pay', 'reconcile', 1, 'node-2', '2026-12-31 04:01:36.41095+00', '2026-12-31 04:03:46.41095+00', 'a3abfc8a-4dc1-543b-b4a1-d479209b49ab');
INSERT INTO public.onceward_admissions VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', '2', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-31 04:01:36.41246+00', '2026-12-31 04:11:46.41246+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('3d676d15-1d3b-42d4-9377-fb830dcea2ec', '2', 1, 'scripted:scripted', 'retry', 2, 'node-2', '2026-12-31 04:01:36.505138+00', '2026-12-31 04:11:46.505138+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('a730bed4-c5ac-4253-ace2-af45a5eb94d7', '1', 1, 'scripted:scripted', 'retry', 1, 'node-3', '2026-12-31 04:01:37.091838+00', '2026-12-31 04:11:47.091838+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('a730bed4-c5ac-4253-ace2-af45a5eb94d7', '1.0', 1, 'pay', 'reconcile', 1, 'node-3', '2026-12-31 04:01:37.103352+00', '2026-12-31 04:03:47.103352+00', 'bcd1b4cc-27b6-5c77-93a8-69b3fd301da6');
INSERT INTO public.onceward_admissions VALUES ('a730bed4-c5ac-4253-ace2-af45a5eb94d7', '2', 1, 'scripted:scripted', 'retry', 1, 'node-3', '2026-12-31 04:01:37.108494+00', '2026-12-31 04:11:47.108494+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('4cc14df0-fa74-4d67-b78c-1b4dc4986cd6', '1', 1, 'scripted:scripted', 'retry', 1, 'node-3', '2026-12-31 04:01:37.123558+00', '2026-12-31 04:11:47.123558+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('8797af74-d72b-4e5e-b938-1ff21d915432', '1', 1, 'scripted:scripted', 'retry', 1, 'node-3', '2026-12-31 04:01:37.141189+00', '2026-12-31 04:11:47.141189+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('8797af74-d72b-4e5e-b938-1ff21d915432', '1.0', 1, 'export', 'reconcile', 1, 'node-3', '2026-12-31 04:01:37.144907+00', '2026-12-31 04:03:47.144907+00', '55a7bfbb-3d20-56dc-bcfe-af34daeede8d');
INSERT INTO public.onceward_admissions VALUES ('339898ca-e872-49ef-abc9-c65afe1c7b9b', '1', 1, 'scripted:scripted', 'retry', 1, 'node-3', '2026-12-31 04:01:37.159289+00', '2026-12-31 04:11:47.159289+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('9286b6b8-b87b-470f-9522-4ce04162d637', '1', 1, 'scripted:scripted', 'retry', 1, 'node-3', '2026-12-31 04:01:37.177465+00', '2026-12-31 04:11:47.177465+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('cf7ddd45-f10a-404b-b07a-3d879e81164f', '1', 1, 'function:function::stream', 'retry', 1, 'node-3', '2026-12-31 04:01:37.20988+00', '2026-12-31 04:11:47.20988+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('9e2a5885-934e-4327-be55-1ac7c406f093', '1', 1, 'openai:Model', 'retry', 1, 'node-3', '2026-12-31 04:01:37.510218+00', '2026-12-31 04:11:47.510218+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('ee9c662c-ec3c-4660-9aee-154b85dd5cf7', '1', 1, 'model:scripted', 'retry', 1, 'node-3', '2026-12-31 04:01:37.796057+00', '2026-12-31 04:11:47.796057+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('5a6d4dea-d726-4e38-8161-941d6c61d987', '1', 1, 'scripted:scripted', 'retry', 1, 'node-3', '2026-12-31 04:01:37.897628+00', '2026-12-31 04:11:47.897628+00', NULL);
INSERT INTO public.onceward_admissions VALUES ('5a6d4dea-d726-4e38-8161-941d6c61d987', '1.0', 1, 'pay', 'reconcile', 1, 'node-3', '2026-12-31 04:01:37.909909+00', '2026-12-31 04:03:47.909909+00', 'f7b5c9fe-946b-5daa-9358-3a7db6d6f3b0');
INSERT INTO public.onceward_admissions VALUES ('3777a835-36f1-4610-93c3-2a4f5ed8895d', '1.0', 1, 'pay', 'reconcile', 1, 'node-3', '2026-12-31 04:01:37.939647+00', '2026-12-31 04:03:47.939647+00', 'ed01b40f-7855-527e-9269-320d8577530f');
INSERT INTO public.onceward_alembic_version VALUES ('0009');
INSERT INTO public.onceward_areas VALUES ('068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', 'file:///artifacts', '1f283b0e-0257-50b4-90da-e1eb66753e64', 0, '2026-12-31 04:16:31.677878+00', false);
INSERT INTO public.onceward_areas VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', 'file:///artifacts', '1f283b0e-0257-50b4-90da-e1eb66753e64', 0, '2026-12-31 04:16:31.728706+00', false);
INSERT INTO public.onceward_artifacts VALUES ('a5966bd0-b64f-58ad-8a7f-9fd7d572e269', 'f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', 4, '0f4636c78f65d3639ece5a064b5ae753e3408614a14fb18ab4d7540d2c248543', 'image/png', 'receipt.png', NULL, 'null', NULL, NULL, '\x0f4636c78f65d3639ece5a064b5ae753e3408614a14fb18ab4d7540d2c248543', 'file:///artifacts', '2026-12-31 04:01:30.522436+00');
INSERT INTO public.onceward_artifacts VALUES ('b6ebb96b-dd43-547d-9852-f7cd4a7f602f', '068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', 1, '7902699be42c8a8e46fbbb4501726517e86b22c56a189f7625a6da49081b2451', 'application/json', 'result', NULL, 'null', NULL, NULL, '\x7902699be42c8a8e46fbbb4501726517e86b22c56a189f7625a6da49081b2451', 'file:///artifacts', '2026-12-31 04:01:30.838783+00');
INSERT INTO public.onceward_artifacts VALUES ('b1618400-fbae-5299-a4b5-448f40c0102b', 'f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', 73100, '7fff74fa802f2807e73336f6c4a70b3de73f16cf5f94f9a48fff5067eda2e6ea', 'text/plain; charset=utf-8', NULL, 'report', '"call_2acf2b1f9fef0253_0"', 1, 0, '\x7fff74fa802f2807e73336f6c4a70b3de73f16cf5f94f9a48fff5067eda2e6ea', 'file:///artifacts', '2026-12-31 04:01:31.354186+00');
INSERT INTO public.onceward_artifacts VALUES ('481a1834-81c3-56eb-a754-020150578d58', '3541e3cd-5850-49ea-9800-04d3018eaa5f', 4, '0f4636c78f65d3639ece5a064b5ae753e3408614a14fb18ab4d7540d2c248543', 'image/png', 'receipt.png', NULL, 'null', NULL, NULL, '\x0f4636c78f65d3639ece5a064b5ae753e3408614a14fb18ab4d7540d2c248543', NULL, '2026-12-31 04:01:31.865009+00');
INSERT INTO public.onceward_chores VALUES ('3541e3cd-5850-49ea-9800-04d3018eaa5f', 'spill', '481a1834-81c3-56eb-a754-020150578d58', '2026-12-31 04:01:31.870806+00', '2026-12-31 04:01:33.870806+00', NULL);
INSERT INTO public.onceward_chunks VALUES ('481a1834-81c3-56eb-a754-020150578d58', 0, '\x89504e47');
INSERT INTO public.onceward_commands VALUES ('4f5cfb22df9e6f44de32083120d750aa281228010f6292255d56412fd214135e', '6d598d528aab021be6967c9c95b3e8d4f1d0b7d8059e935cc45bc347248f598d', 'turn', 'alice', 'first', 'ddb6e928-af76-5c37-8b29-4d1acc6a97c9', 'f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', '{"key":"first","run_id":"f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d","status":"accepted","session":"chat"}', '2026-12-31 04:01:30.496827+00');
INSERT INTO public.onceward_commands VALUES ('6bee70ab88e0946c5907b1c0cc79c6a03edc34591f0c93cd22d85f5da68b9201', 'b92f71a50906c038256cab5a06debc1fe9aeb74e58e0215cc1b52b9f26be8a8d', 'turn', 'alice', 'refunder', 'f60e2749-86ff-561e-8720-153d4e710ae7', '8677871a-7a7a-4651-9155-25c195a4b605', '{"key":"refunder","run_id":"8677871a-7a7a-4651-9155-25c195a4b605","status":"accepted","session":"refunder"}', '2026-12-31 04:01:30.534999+00');
INSERT INTO public.onceward_commands VALUES ('4a8771c629b43344fe3dd4fd62691b1248036ef9be8afef42d28bca2a531b34e', 'cafaef532cbddd7535278a8d6b11f06df9b823a926b2ce0edc58d2bac1a59780', 'turn', 'alice', 'mailer', '91a7a11f-783b-5999-b083-67418b07121b', '8f2e2ad6-27e5-4c49-af9b-91345cacb3dd', '{"key":"mailer","run_id":"8f2e2ad6-27e5-4c49-af9b-91345cacb3dd","status":"accepted","session":"mailer"}', '2026-12-31 04:01:30.538945+00');
INSERT INTO public.onceward_commands VALUES ('98d0c7ae9b4aea7d3f9f01ffa894145f028798a9902567dda3cf307ae137e40e', 'ec35895a055f2fa22c9454ba74c73d409fe10c09636d9ca9b068bb3d738a70fa', 'turn', 'alice', 'lead', 'd0f00e3e-b2ff-5da3-9d53-a7d224f5f59c', '3d676d15-1d3b-42d4-9377-fb830dcea2ec', '{"key":"lead","run_id":"3d676d15-1d3b-42d4-9377-fb830dcea2ec","status":"accepted","session":"lead"}', '2026-12-31 04:01:30.54107+00');
INSERT INTO public.onceward_commands VALUES ('d640e26d7b4f18967cac2973431a211ed9797135bc25393c30d9c13a8564ced9', 'defcb82b3dcff355c4eaf7afc5a2bcc00bda8170914561f08c875876993659ea', 'turn', 'alice', 'planner', 'ec113dea-b7b4-5983-a4f0-4dc84599573b', '2fba02f7-7f87-4297-ab5d-c842d09f9f5b', '{"key":"planner","run_id":"2fba02f7-7f87-4297-ab5d-c842d09f9f5b","status":"accepted","session":"planner"}', '2026-12-31 04:01:30.542415+00');
INSERT INTO public.onceward_commands VALUES ('9809667d081900361e52be15553838c9df30a086cb8860fbaffb32d1c339d40b', 'b2cb956e9932c9dc5bb5d9f61c9ccc1c4c01dc7e69394d50ac40de7ecdc01e22', 'tickets', 'alice', 'ticket', '717fc467-ee4e-54a2-82ef-ee1ab1e06354', NULL, '{"key":"ticket","session":"board","ids":{"w":"3a28af94-1bcf-508a-a280-7cc96a6e8c11"},"runs":{"w":"66d8c968-7bbe-5ef2-b98c-7e1cc2b87873"},"tickets":[{"id":"3a28af94-1bcf-508a-a280-7cc96a6e8c11","session":"board","number":1,"kind":"work","parent_id":null,"depends_on":[],"contract":{"title":"Pay","objective":"It is paid.","constraints":[],"acceptance_criteria":[],"user_must_accept":false,"tools":[]},"status":"active","revision":3,"created_by":"user","closed_by":null,"reason":null,"assignment":{"run_id":"66d8c968-7bbe-5ef2-b98c-7e1cc2b87873","parent_id":null,"agent":"worker","workspace":null,"status":"pending","dispatch_key":"4a2e82edd77072d7efeb099627a6e8cb","spec_hash":"e2055a8761d6bcebcadfbf01020ccd8dfea7aeb04e8972c14ff759f9eb551e48","plan":{"revision":0,"sha256":null,"steps":[]},"questions":[],"submission":null},"submission":null,"question":null}]}', '2026-12-31 04:01:30.545156+00');
INSERT INTO public.onceward_commands VALUES ('2f35ff1a3ca1d96c194cdff54da4c3392d48f2a26b362c64ef735389eaaf1492', '2c1e3211a481dfb13ec8d98bef4a888835a15eae44d7dea1cd56b4d50a0954d0', 'script.start', 'alice', 'script', '4423b150-f92a-52f3-ae09-6db4516cf94f', '068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', '{"key":"script","run_id":"068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e","status":"accepted","script_id":"478d8885-598b-4728-aab3-d16e38548882","hash":"d9a1a25c18505ae336370d05f6a7040c16f413df125d73b5d8d6aa46633f5e3f","revision":1,"action":0}', '2026-12-31 04:01:30.573532+00');
INSERT INTO public.onceward_commands VALUES ('fdb28ece6f98faa85bf6daec75c4c8197177ee202ae79a1a5d19d01f65f5646d', 'ad7dbb0c30fc40449f0bcf3a3b7fabb9c6a4a36a76a99d1a528013d8e92b5513', 'ticket work', 'alice', 'a4fadaf3fd974a0b7b63a40b88e95ca9b0d4b1be0b4e0e21322f3dc44d43da8c', 'dcd133fa-aa8e-5eb5-8cf1-5978134b3325', '66d8c968-7bbe-5ef2-b98c-7e1cc2b87873', '{"plan":{"revision":0,"sha256":null,"steps":[]},"question_id":null,"submission_id":"97856220-d250-58b0-bc0b-46d7d993f04f"}', '2026-12-31 04:01:31.074732+00');
INSERT INTO public.onceward_commands VALUES ('fdb9038387bd842791d004db0df5188e9583ca94a73b7500a0baca06bc72684c', '1e6fa080732b266ca73e3f66a888bc2001540e8e9a87a2c9a07edfcfc1e14621', 'turn', 'alice', 'stopped', 'ddb6e928-af76-5c37-8b29-4d1acc6a97c9', 'd70490f5-a80e-43b3-a1e2-9e6b621b3f24', '{"key":"stopped","run_id":"d70490f5-a80e-43b3-a1e2-9e6b621b3f24","status":"accepted","session":"chat"}', '2026-12-31 04:01:31.569581+00');
INSERT INTO public.onceward_commands VALUES ('60d0eba9014b9783c7a186e5d83f7c80ec8849ed5c9ce3cd0760380223ec7b2f', '94e5d5dd0e0620439738920ddfb764e03a30fa9e187afa3c6d9d2415e9a48111', 'stop', 'alice', '1b9f0ebd0fa1413eaab91607aa8cf7e5', 'ddb6e928-af76-5c37-8b29-4d1acc6a97c9', 'd70490f5-a80e-43b3-a1e2-9e6b621b3f24', '{"key":"1b9f0ebd0fa1413eaab91607aa8cf7e5","run_id":"d70490f5-a80e-43b3-a1e2-9e6b621b3f24","status":"accepted","stop_requested_at":"2026-12-31T04:01:31.584464Z"}', '2026-12-31 04:01:31.572012+00');
INSERT INTO public.onceward_commands VALUES ('45f15880184fc0ae129c6851613af9b37e1a0a41af16510666ab336a5b08a0c3', '6675a885ab10a0229868758e71da7d2bf7df1442225fd048c0501aefc8d9aa1d', 'plan.approve', 'alice', 'plan', 'ec113dea-b7b4-5983-a4f0-4dc84599573b', NULL, '{"owner":"alice","planner":"planner","session":"planner","revision":2,"proposal":{"id":"d94075e8-ec34-4035-82c0-7903d2439523","revision":1,"status":"approved","title":"Pay","steps":["Pay"],"digest":"6e558ff7ee03903cece9f09a8c270656663c3ae05d52466141ea5b763440cfa8","run_id":"2fba02f7-7f87-4297-ab5d-c842d09f9f5b"},"execution":{"id":"5fd48eb1-046e-5efc-b5ff-cce5a9aee809","status":"awaiting_admission","run_id":"cb20e042-83d0-566f-b821-18c86f73d04f","grant":{"agent":"payer","tools":["pay"],"model":null,"limits":null,"language":null},"steps":[{"number":1,"text":"Pay","status":"pending","note":null}],"stopping":null,"reason":null,"unconfirmed":[]},"action":"approve","at":"2026-12-31T04:01:31.808402Z","by":null,"reason":null,"run_id":"cb20e042-83d0-566f-b821-18c86f73d04f"}', '2026-12-31 04:01:31.797512+00');
INSERT INTO public.onceward_commands VALUES ('b9ce7dd3be6d5ea5fbfa047f8dd07a148f57ec22455f8fd8efd80c27c73c7850', 'ecd7d57f0e5fd15cea4f921a3ff709d23a291cd76d8f9fe474b0b94215055f09', 'turn', 'alice', 'queued', 'ddb6e928-af76-5c37-8b29-4d1acc6a97c9', '3541e3cd-5850-49ea-9800-04d3018eaa5f', '{"key":"queued","run_id":"3541e3cd-5850-49ea-9800-04d3018eaa5f","status":"accepted","session":"chat"}', '2026-12-31 04:01:31.852432+00');
INSERT INTO public.onceward_commands VALUES ('8b0ebd6beca22f2c304c84e7d48dd540ee38bb56f0aca3e3bf225ea716ab54e6', 'd0ceb2e06de0510af0423676c6036aff1355948614f898e669a14ee9331ff5ad', 'turn', 'bob', 'paying', 'f2830670-f71e-56d1-9666-69967c02df40', 'a730bed4-c5ac-4253-ace2-af45a5eb94d7', '{"key":"paying","run_id":"a730bed4-c5ac-4253-ace2-af45a5eb94d7","status":"accepted","session":"paying"}', '2026-12-31 04:01:32.00835+00');
INSERT INTO public.onceward_commands VALUES ('d93fdc5f462493800f65bbb6464022463177149839d07f50706292be41a2e7af', '9d4fce553062ea7652dae04293a855ab5b4b852b986e13920f139de4647c8098', 'turn', 'bob', 'editing', '8f4cc89b-108e-5321-b125-840bc55e4e02', '4cc14df0-fa74-4d67-b78c-1b4dc4986cd6', '{"key":"editing","run_id":"4cc14df0-fa74-4d67-b78c-1b4dc4986cd6","status":"accepted","session":"editing"}', '2026-12-31 04:01:32.010064+00');
INSERT INTO public.onceward_commands VALUES ('fa51ee9bd7664fb5e5ca8cb1b68a7ec74691890cc26de87870b91b9c1d7512c6', 'e3c6d82955485a59bc3035bf293d61e70bc0fbf70b2c7f3f54f374dbf89a9586', 'turn', 'bob', 'exporting', 'd81e4ddb-aa6e-528b-8259-637810e8da4f', '8797af74-d72b-4e5e-b938-1ff21d915432', '{"key":"exporting","run_id":"8797af74-d72b-4e5e-b938-1ff21d915432","status":"accepted","session":"exporting"}', '2026-12-31 04:01:32.011444+00');
INSERT INTO public.onceward_commands VALUES ('acd8d63c028748975fa784545b480bac3dfb482d605b2867328864c40795209a', 'd4e234e812c05a215c08d47ca951779cb6ac5b2fb98867a60b70c6fd28884b63', 'turn', 'bob', 'asking', 'c6375fe5-ab59-52b6-989a-ce3ef05ca7de', '339898ca-e872-49ef-abc9-c65afe1c7b9b', '{"key":"asking","run_id":"339898ca-e872-49ef-abc9-c65afe1c7b9b","status":"accepted","session":"asking"}', '2026-12-31 04:01:32.018435+00');
INSERT INTO public.onceward_commands VALUES ('27e8fe84b1b40f0c7f47365ddd88d69acd387f98b91a8782b8537aa02a7c9ad0', 'baa677250b3d577299b4e3e077f52cf288a68b181bdabb8cf29191f756b7021e', 'turn', 'bob', 'gated', 'ab6420cd-7c7a-5fa1-8030-980cd6b7c96c', '9286b6b8-b87b-470f-9522-4ce04162d637', '{"key":"gated","run_id":"9286b6b8-b87b-470f-9522-4ce04162d637","status":"accepted","session":"gated"}', '2026-12-31 04:01:32.020328+00');
INSERT INTO public.onceward_commands VALUES ('b3f7ef8cd3998578b0a69b51fe4a594d5d3a3a8da65f9ee4256076f82e591003', '274c118f5895609b90ffa9ad882f35328bc215bb8039d3079d1b9c49e1bf2b6a', 'turn', 'bob', 'pydantic-ai', '7f854a79-e312-5932-b90c-44ab8bac9d11', 'cf7ddd45-f10a-404b-b07a-3d879e81164f', '{"key":"pydantic-ai","run_id":"cf7ddd45-f10a-404b-b07a-3d879e81164f","status":"accepted","session":"pydantic-ai"}', '2026-12-31 04:01:32.022274+00');
INSERT INTO public.onceward_commands VALUES ('259c6897ae4b9b0d9498d8e906a65722c2a88329cf1d16e8f2c39184f53dd8a6', 'ec21e44caddd80dad49f1957aa979f0565b8d4e96a0907981d3f430755b52bae', 'turn', 'bob', 'openai-agents', 'a8a2aee4-c431-514a-84fb-f493034cd3d4', '9e2a5885-934e-4327-be55-1ac7c406f093', '{"key":"openai-agents","run_id":"9e2a5885-934e-4327-be55-1ac7c406f093","status":"accepted","session":"openai-agents"}', '2026-12-31 04:01:32.023644+00');
INSERT INTO public.onceward_commands VALUES ('9d47ef5a74558c93c885970780ffb34e504b40178e2e0189985db509032f01bf', '8554a31c76e2d4c26134262b25f590a8f7acde3e6eb9b3830244821691b89d09', 'turn', 'bob', 'langchain', 'aa5fccf1-7747-5f6e-8fd3-b2ccbbebbad7', 'ee9c662c-ec3c-4660-9aee-154b85dd5cf7', '{"key":"langchain","run_id":"ee9c662c-ec3c-4660-9aee-154b85dd5cf7","status":"accepted","session":"langchain"}', '2026-12-31 04:01:32.024608+00');
INSERT INTO public.onceward_commands VALUES ('104b205a82e5ef7492e29f91c906443d0b08f8d5dd67e89ddf93bd6ead6f9c8a', 'c4cb2c2fa38ed1708150cfedcde81c0af8936466741535c32983c4b39529cb23', 'turn', 'bob', 'second', '7111916b-0947-5f4e-92b3-01959115e3ee', '38ead197-6ff2-4b66-84ca-85778ea60568', '{"key":"second","run_id":"38ead197-6ff2-4b66-84ca-85778ea60568","status":"accepted","session":"second"}', '2026-12-31 04:01:32.025405+00');
INSERT INTO public.onceward_commands VALUES ('780846953cfc1b27a0d946e55382d574dd35215e7d51ec8bd429be659ca5c80d', 'c4676e50f2bc88f008393522fdcf9d7826b456cb7a9e2d9752f2ac7c83fd0db3', 'turn', 'bob', 'failing', '0a67d043-fccc-5c4a-9571-9ea7eb864f70', '5a6d4dea-d726-4e38-8161-941d6c61d987', '{"key":"failing","run_id":"5a6d4dea-d726-4e38-8161-941d6c61d987","status":"accepted","session":"failing"}', '2026-12-31 04:01:32.026365+00');
INSERT INTO public.onceward_commands VALUES ('c11000265e57e751de5851ad12f4e0efd21b01e568a88f4b91561f3076054c05', '740559eb3a92ae94f81eb0e79e82cc3614b2f1f6170b2328b7c0ca429e95f726', 'turn', 'bob', 'later', 'a4c837b8-3559-5c5e-aa10-37c2942baf85', '0c684e47-2b78-49ba-bd4a-677ae8e0b599', '{"key":"later","run_id":"0c684e47-2b78-49ba-bd4a-677ae8e0b599","status":"accepted","session":"later"}', '2026-12-31 04:01:32.028032+00');
INSERT INTO public.onceward_commands VALUES ('bfdc39aab09879f5fab2c526f580581843d1f10883a4755e5503d07d1b5796ab', '95dab8b6e1a5be0930678b9754c04cb4a458874c51cde9a397bcde25807e4f05', 'workflow', 'bob', 'flow', 'e71a94e7-c1b4-572f-9298-93f8f60ce9f7', '3777a835-36f1-4610-93c3-2a4f5ed8895d', '{"key":"flow","run_id":"3777a835-36f1-4610-93c3-2a4f5ed8895d","status":"accepted","session":"workflow:3777a835-36f1-4610-93c3-2a4f5ed8895d"}', '2026-12-31 04:01:32.043203+00');
INSERT INTO public.onceward_commands VALUES ('7f1e2c084341307240eb52d43daf4cdca85e694433fd1f00fc655cae8f79c439', '5c7fe1d5bb86757d3edbf387862f3758e77c3a9ae2d7dcabbe9a119d12103011', 'schedule-put', 'bob', 'schedule', NULL, NULL, '{"key":"schedule","name":"leap","next_times":["2028-02-29T08:00:00Z","2032-02-29T08:00:00Z","2036-02-29T08:00:00Z","2040-02-29T08:00:00Z","2044-02-29T08:00:00Z"]}', '2026-12-31 04:01:32.04564+00');
INSERT INTO public.onceward_commands VALUES ('ca94a8b94359004576c19396bffeedb3648c97100c4d7f551c95d6e5641eedc1', 'd30ab54d980175f5af33a30999eefcd577931240141a7699fca3ed726988aa6b', 'schedule-pause', 'bob', 'pause', NULL, NULL, '{"key":"pause","name":"leap","next_times":[]}', '2026-12-31 04:01:32.054502+00');
INSERT INTO public.onceward_commands VALUES ('c8316e6eda1a58326542a13b5d79e4b408fc643687a5d8b313c122232279ce6f', 'e5d2be1ded07640c397f14093713087a49b028a3db2e0c0f85b17031a2691266', 'fork', 'bob', 'fork', 'eeb7d842-a8b2-5549-8414-53a58efbc69a', '7d42d992-52ca-5502-aa73-4fc9e3795e66', '{"key":"fork","session":"forked","turns":1,"run_id":"7d42d992-52ca-5502-aa73-4fc9e3795e66","status":"accepted"}', '2026-12-31 04:01:33.07909+00');
INSERT INTO public.onceward_commands VALUES ('d9ea2140f983f0d4eff11dafe6e1fb3e4155ce40872975f226593260380a607e', '0625bafc40429ee75a3617d2da217840a76bea20ae0627dede50ad419bf15e95', 'replace', 'bob', 'a730bed4-c5ac-4253-ace2-af45a5eb94d7', 'f2830670-f71e-56d1-9666-69967c02df40', '75441502-b186-50b9-8ba8-a6f6594c56f3', '{"key":"a730bed4-c5ac-4253-ace2-af45a5eb94d7","run_id":"75441502-b186-50b9-8ba8-a6f6594c56f3","status":"accepted","session":"paying"}', '2026-12-31 04:01:33.143427+00');
INSERT INTO public.onceward_commands VALUES ('1d5172af449efe385d3e4a6f9596f2fbaff13ad1d89c10fb981f4c24ab312e82', '62630a950bb64171fcd202047d918ea0668e0ab86ec58bae8ec463416d4bf529', 'retry', 'bob', 'retry', '0a67d043-fccc-5c4a-9571-9ea7eb864f70', '03ad9ba4-9aa1-5f4f-a9ee-80630444c08f', '{"key":"retry","run_id":"03ad9ba4-9aa1-5f4f-a9ee-80630444c08f","status":"accepted","session":"failing"}', '2026-12-31 04:01:33.188284+00');
INSERT INTO public.onceward_commands VALUES ('72ee7060d7c1478161c7dd85ee84452b6a4e209b20ddb318c3866d10c6c934af', '296b318dd06789bdca691da498b4a1611ea8ba1943652245b1003b667ca698ed', 'answer', 'bob', 'edit', '8f4cc89b-108e-5321-b125-840bc55e4e02', '4cc14df0-fa74-4d67-b78c-1b4dc4986cd6', '{"key":"edit","run_id":"4cc14df0-fa74-4d67-b78c-1b4dc4986cd6","status":"accepted"}', '2026-12-31 04:01:33.206566+00');
INSERT INTO public.onceward_commands VALUES ('289eb6a0751a723166ca35123eeb7eaea61b2c2fb8b73d11d92540d200d08639', '49ff2d05d160f25fda0d31c46ae7c130b10d9d79a9bb35558d516fdf30d34f3d', 'event', 'bob', 'early', 'e71a94e7-c1b4-572f-9298-93f8f60ce9f7', '3777a835-36f1-4610-93c3-2a4f5ed8895d', '{"key":"early","run_id":"3777a835-36f1-4610-93c3-2a4f5ed8895d","status":"accepted"}', '2026-12-31 04:01:33.228384+00');
INSERT INTO public.onceward_delegate_packages VALUES ('66d8c968-7bbe-5ef2-b98c-7e1cc2b87873', '{"schema_version":1,"child_id":"66d8c968-7bbe-5ef2-b98c-7e1cc2b87873","parent_id":null,"nonce":"4a2e82edd77072d7efeb099627a6e8cb","seed_sha256":"92d025a328fdce76062d22e5f733be4e175d1f754b0f231641ed75af434b65ca","directive_sha256":"3d42ab891f774c8e727078567f3876107a055ce55bf0cb0064198572a879a7d9","routes":["scripted:scripted"],"stop_reason":"completed","error":null,"counts":{"steps":1,"tool_calls":0},"usage":{"requests":1,"lost_requests":0,"tool_calls":0,"input_tokens":null,"output_tokens":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null,"descendants":null},"blocks":[],"artifacts":[],"fallbacks":[],"finish_reason":"tool_call"}');
INSERT INTO public.onceward_delegate_packages VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', '{"schema_version":1,"child_id":"94fbe299-4750-5847-b098-36f7df7b8cb7","parent_id":"3d676d15-1d3b-42d4-9377-fb830dcea2ec","nonce":"c1446e29be1017ae3294ef998e265727","seed_sha256":"7086b69b01110f91d65d9e99a1fae2fff2783ea95ac070aa87b5575eb06573fd","directive_sha256":"a9fc314e9dc7cca0537add30bd7fa8662031f4e342bae8ea65cb6079241ef82b","routes":["scripted:scripted","scripted:scripted"],"stop_reason":"completed","error":null,"counts":{"steps":2,"tool_calls":1},"usage":{"requests":2,"lost_requests":0,"tool_calls":1,"input_tokens":null,"output_tokens":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null,"descendants":null},"blocks":[{"media_type":"text/plain; charset=utf-8","size":4,"sha256":"a4c3ed04a95a3da14a9d235c83d868bed7c0f45cf7f3faa751ee8f50598d2211"}],"artifacts":[],"fallbacks":[],"finish_reason":"stop"}');
INSERT INTO public.onceward_delegate_verdicts VALUES ('66d8c968-7bbe-5ef2-b98c-7e1cc2b87873', '{"schema_version":1,"child_id":"66d8c968-7bbe-5ef2-b98c-7e1cc2b87873","seed_sha256":"92d025a328fdce76062d22e5f733be4e175d1f754b0f231641ed75af434b65ca","observed_status":"completed","outcome":"committed","error":null,"evidence":[{"kind":"seed","id":"66d8c968-7bbe-5ef2-b98c-7e1cc2b87873"},{"kind":"journal","id":"66d8c968-7bbe-5ef2-b98c-7e1cc2b87873"},{"kind":"package","id":"66d8c968-7bbe-5ef2-b98c-7e1cc2b87873"}]}');
INSERT INTO public.onceward_delegate_verdicts VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', '{"schema_version":1,"child_id":"94fbe299-4750-5847-b098-36f7df7b8cb7","seed_sha256":"7086b69b01110f91d65d9e99a1fae2fff2783ea95ac070aa87b5575eb06573fd","observed_status":"completed","outcome":"committed","error":null,"evidence":[{"kind":"seed","id":"94fbe299-4750-5847-b098-36f7df7b8cb7"},{"kind":"journal","id":"94fbe299-4750-5847-b098-36f7df7b8cb7"},{"kind":"package","id":"94fbe299-4750-5847-b098-36f7df7b8cb7"}]}');
INSERT INTO public.onceward_delegates VALUES ('66d8c968-7bbe-5ef2-b98c-7e1cc2b87873', '717fc467-ee4e-54a2-82ef-ee1ab1e06354', '{"child_id":"66d8c968-7bbe-5ef2-b98c-7e1cc2b87873","parent_id":null,"nonce":"4a2e82edd77072d7efeb099627a6e8cb","seed_size":283,"seed_sha256":"92d025a328fdce76062d22e5f733be4e175d1f754b0f231641ed75af434b65ca","directive":{"agent":"worker","route":null,"model_source":null,"limits":null,"tools":[],"deadline":null,"depth":1},"directive_sha256":"3d42ab891f774c8e727078567f3876107a055ce55bf0cb0064198572a879a7d9"}', NULL);
INSERT INTO public.onceward_delegates VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', 'd0f00e3e-b2ff-5da3-9d53-a7d224f5f59c', '{"child_id":"94fbe299-4750-5847-b098-36f7df7b8cb7","parent_id":"3d676d15-1d3b-42d4-9377-fb830dcea2ec","nonce":"c1446e29be1017ae3294ef998e265727","seed_size":4,"seed_sha256":"7086b69b01110f91d65d9e99a1fae2fff2783ea95ac070aa87b5575eb06573fd","directive":{"agent":"payer","route":{"provider":"scripted","model":"scripted","context_window":null,"thinking":null,"inherited":false},"model_source":{"agent":"payer","run_id":"3d676d15-1d3b-42d4-9377-fb830dcea2ec","session":"lead"},"limits":{"steps":24,"tool_calls":120,"seconds":900.0,"tokens":null,"spilled_bytes":67108864},"tools":null,"deadline":"2026-12-31T04:16:31.246350Z","depth":1},"directive_sha256":"a9fc314e9dc7cca0537add30bd7fa8662031f4e342bae8ea65cb6079241ef82b"}', '2026-12-31 04:16:31.24635+00');
INSERT INTO public.onceward_events VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', 1, 'session/created', '2026-12-31 04:01:30.516112+00', '{"session":"chat"}');
INSERT INTO public.onceward_events VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', 2, 'turn/start', '2026-12-31 04:01:30.516112+00', '{"agent":"reporter","message":{"role":"user","parts":[{"text":"Report.","opaque":null,"kind":"text"},{"artifact_id":"a5966bd0-b64f-58ad-8a7f-9fd7d572e269","media_type":"image/png","name":"receipt.png","kind":"file"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('8677871a-7a7a-4651-9155-25c195a4b605', 1, 'session/created', '2026-12-31 04:01:30.534999+00', '{"session":"refunder"}');
INSERT INTO public.onceward_events VALUES ('8677871a-7a7a-4651-9155-25c195a4b605', 2, 'turn/start', '2026-12-31 04:01:30.534999+00', '{"agent":"refunder","message":{"role":"user","parts":[{"text":"Go.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('8f2e2ad6-27e5-4c49-af9b-91345cacb3dd', 1, 'session/created', '2026-12-31 04:01:30.538945+00', '{"session":"mailer"}');
INSERT INTO public.onceward_events VALUES ('8f2e2ad6-27e5-4c49-af9b-91345cacb3dd', 2, 'turn/start', '2026-12-31 04:01:30.538945+00', '{"agent":"mailer","message":{"role":"user","parts":[{"text":"Go.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('3d676d15-1d3b-42d4-9377-fb830dcea2ec', 1, 'session/created', '2026-12-31 04:01:30.54107+00', '{"session":"lead"}');
INSERT INTO public.onceward_events VALUES ('3d676d15-1d3b-42d4-9377-fb830dcea2ec', 2, 'turn/start', '2026-12-31 04:01:30.54107+00', '{"agent":"lead","message":{"role":"user","parts":[{"text":"Go.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('2fba02f7-7f87-4297-ab5d-c842d09f9f5b', 1, 'session/created', '2026-12-31 04:01:30.542415+00', '{"session":"planner"}');
INSERT INTO public.onceward_events VALUES ('2fba02f7-7f87-4297-ab5d-c842d09f9f5b', 2, 'turn/start', '2026-12-31 04:01:30.542415+00', '{"agent":"planner","message":{"role":"user","parts":[{"text":"Go.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('66d8c968-7bbe-5ef2-b98c-7e1cc2b87873', 1, 'session/created', '2026-12-31 04:01:30.56139+00', '{"session":"assignment:66d8c968-7bbe-5ef2-b98c-7e1cc2b87873"}');
INSERT INTO public.onceward_events VALUES ('66d8c968-7bbe-5ef2-b98c-7e1cc2b87873', 2, 'turn/start', '2026-12-31 04:01:30.56139+00', '{"agent":"worker","message":{"role":"user","parts":[{"text":"{\"ticket\": \"3a28af94-1bcf-508a-a280-7cc96a6e8c11\", \"revision\": 2, \"contract\": {\"title\": \"Pay\", \"objective\": \"It is paid.\", \"constraints\": [], \"acceptance_criteria\": [], \"user_must_accept\": false, \"tools\": []}, \"workspace\": null, \"part_of\": null, \"dependencies\": [], \"feedback\": null}","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', 1, 'session/created', '2026-12-31 04:01:30.580559+00', '{"session":"script:478d8885-598b-4728-aab3-d16e38548882"}');
INSERT INTO public.onceward_events VALUES ('068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', 2, 'turn/start', '2026-12-31 04:01:30.580559+00', '{"agent":"@scripts","message":{"role":"user","parts":[{"text":"script","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', 3, 'script/record', '2026-12-31 04:01:30.596719+00', '{"id":"24e3e16f-4468-5972-83de-49873ce33b1e","kind":"start","action":0,"name":"script","value":"d9a1a25c18505ae336370d05f6a7040c16f413df125d73b5d8d6aa46633f5e3f","enterable":false,"by":null,"reason":null,"checksum":"d785c575b756e8183c2bd21e6b6fb47159ddf169bfc5900f4b0cf6624428daad"}');
INSERT INTO public.onceward_events VALUES ('068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', 4, 'script/entered', '2026-12-31 04:01:30.655425+00', '{"checkpoint":null,"replaying":0}');
INSERT INTO public.onceward_events VALUES ('068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', 5, 'tool/call', '2026-12-31 04:01:30.770921+00', '{"effect":"1.0","call_id":"action-1","tool":"pay","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', 6, 'script/record', '2026-12-31 04:01:30.770921+00', '{"id":"ce5fcc59-32f7-58ff-a0ab-af80df2d2968","kind":"marker","action":1,"name":"pay","value":null,"enterable":false,"by":null,"reason":null,"checksum":"182cf3cb8599764748229307a8ae62d0c98422777ab5839f05a26fa532e826cf"}');
INSERT INTO public.onceward_events VALUES ('068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', 7, 'tool/admitted', '2026-12-31 04:01:30.770921+00', '{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO public.onceward_events VALUES ('068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', 8, 'tool/result', '2026-12-31 04:01:30.798025+00', '{"effect":"1.0","call_id":"action-1","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO public.onceward_events VALUES ('068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', 9, 'script/record', '2026-12-31 04:01:30.798025+00', '{"id":"a1a77b09-9436-5dac-8d0e-6c7818bd74c9","kind":"receipt","action":1,"name":"pay","value":null,"enterable":false,"by":null,"reason":null,"checksum":"ce4d850f311f931711eabca1683b4ff85709000ead6a8a88d4426d413ecc4969"}');
INSERT INTO public.onceward_events VALUES ('068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', 10, 'script/record', '2026-12-31 04:01:30.811917+00', '{"id":"17c4a86d-2f6a-56dc-a58e-77a2f40bf9b4","kind":"checkpoint","action":1,"name":"paid","value":1,"enterable":false,"by":null,"reason":null,"checksum":"efd2907001cfc17155c93b45914c6c3e8ec7e5e81ea5dc67feab0191f66836d3"}');
INSERT INTO public.onceward_events VALUES ('068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', 11, 'script/record', '2026-12-31 04:01:30.836309+00', '{"id":"38934dc0-a0ef-5c3b-802c-4145bb3744c4","kind":"result","action":1,"name":null,"value":"b6ebb96b-dd43-547d-9852-f7cd4a7f602f","enterable":false,"by":null,"reason":null,"checksum":"39527139c9cc1699072f91e6d0d109547c697f8eb8f628f987ef6b264e4fa13b"}');
INSERT INTO public.onceward_events VALUES ('068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', 12, 'turn/end', '2026-12-31 04:01:30.836309+00', '{"outcome":"completed","text":null,"output":7,"error":null,"finish_reason":null,"model":null}');
INSERT INTO public.onceward_events VALUES ('66d8c968-7bbe-5ef2-b98c-7e1cc2b87873', 3, 'step/start', '2026-12-31 04:01:31.051572+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('66d8c968-7bbe-5ef2-b98c-7e1cc2b87873', 4, 'model/request', '2026-12-31 04:01:31.051572+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('66d8c968-7bbe-5ef2-b98c-7e1cc2b87873', 5, 'assistant/message', '2026-12-31 04:01:31.071143+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"submit_work","arguments":{"summary":"Paid.","evidence":["A receipt."]},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('66d8c968-7bbe-5ef2-b98c-7e1cc2b87873', 6, 'tool/call', '2026-12-31 04:01:31.071143+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"submit_work","arguments":{"summary":"Paid.","evidence":["A receipt."]}}');
INSERT INTO public.onceward_events VALUES ('66d8c968-7bbe-5ef2-b98c-7e1cc2b87873', 7, 'tool/result', '2026-12-31 04:01:31.125333+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"submit_work","status":"ok","content":"{\"submission\":\"97856220-d250-58b0-bc0b-46d7d993f04f\"}","source":"tool","media_type":"application/json","code":null,"artifact_id":null,"ends_turn":true,"images":[],"notice":null,"opaque":null}');
INSERT INTO public.onceward_events VALUES ('66d8c968-7bbe-5ef2-b98c-7e1cc2b87873', 8, 'turn/end', '2026-12-31 04:01:31.129196+00', '{"outcome":"completed","text":"","output":null,"error":null,"finish_reason":"tool_call","model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('2fba02f7-7f87-4297-ab5d-c842d09f9f5b', 3, 'step/start', '2026-12-31 04:01:31.177512+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('2fba02f7-7f87-4297-ab5d-c842d09f9f5b', 4, 'model/request', '2026-12-31 04:01:31.177512+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('2fba02f7-7f87-4297-ab5d-c842d09f9f5b', 5, 'assistant/message', '2026-12-31 04:01:31.18396+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"propose_plan","arguments":{"title":"Pay","steps":["Pay"]},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('2fba02f7-7f87-4297-ab5d-c842d09f9f5b', 6, 'tool/call', '2026-12-31 04:01:31.18396+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"propose_plan","arguments":{"title":"Pay","steps":["Pay"]}}');
INSERT INTO public.onceward_events VALUES ('2fba02f7-7f87-4297-ab5d-c842d09f9f5b', 7, 'tool/result', '2026-12-31 04:01:31.207795+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"propose_plan","status":"ok","content":"{\"proposal_id\":\"d94075e8-ec34-4035-82c0-7903d2439523\",\"revision\":1,\"status\":\"pending\"}","source":"tool","media_type":"application/json","code":null,"artifact_id":null,"ends_turn":true,"images":[],"notice":null,"opaque":null}');
INSERT INTO public.onceward_events VALUES ('2fba02f7-7f87-4297-ab5d-c842d09f9f5b', 8, 'turn/end', '2026-12-31 04:01:31.208803+00', '{"outcome":"completed","text":"","output":null,"error":null,"finish_reason":"tool_call","model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('3d676d15-1d3b-42d4-9377-fb830dcea2ec', 3, 'step/start', '2026-12-31 04:01:31.241294+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('3d676d15-1d3b-42d4-9377-fb830dcea2ec', 4, 'model/request', '2026-12-31 04:01:31.241294+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('3d676d15-1d3b-42d4-9377-fb830dcea2ec', 5, 'assistant/message', '2026-12-31 04:01:31.247592+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"payer","arguments":{"task":"Pay."},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('3d676d15-1d3b-42d4-9377-fb830dcea2ec', 6, 'tool/call', '2026-12-31 04:01:31.247592+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"payer","arguments":{"task":"Pay."}}');
INSERT INTO public.onceward_events VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', 1, 'session/created', '2026-12-31 04:01:31.255471+00', '{"session":"delegate:94fbe299-4750-5847-b098-36f7df7b8cb7"}');
INSERT INTO public.onceward_events VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', 2, 'turn/start', '2026-12-31 04:01:31.255471+00', '{"agent":"payer","message":{"role":"user","parts":[{"text":"Pay.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('3d676d15-1d3b-42d4-9377-fb830dcea2ec', 7, 'wait/start', '2026-12-31 04:01:31.260477+00', '{"id":"w7","kind":"child","effect":"1.0","data":{"child_id":"94fbe299-4750-5847-b098-36f7df7b8cb7","agent":"payer"},"seconds":null,"outlasts_stop":true,"schema":null}');
INSERT INTO public.onceward_events VALUES ('8f2e2ad6-27e5-4c49-af9b-91345cacb3dd', 3, 'step/start', '2026-12-31 04:01:31.278335+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('8f2e2ad6-27e5-4c49-af9b-91345cacb3dd', 4, 'model/request', '2026-12-31 04:01:31.278335+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('8f2e2ad6-27e5-4c49-af9b-91345cacb3dd', 5, 'assistant/message', '2026-12-31 04:01:31.293985+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"email","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('8f2e2ad6-27e5-4c49-af9b-91345cacb3dd', 6, 'tool/call', '2026-12-31 04:01:31.293985+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"email","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('8f2e2ad6-27e5-4c49-af9b-91345cacb3dd', 7, 'tool/admitted', '2026-12-31 04:01:31.293985+00', '{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO public.onceward_events VALUES ('8f2e2ad6-27e5-4c49-af9b-91345cacb3dd', 8, 'effect/unknown', '2026-12-31 04:01:31.309287+00', '{"effect":"1.0","attempt":1,"cause":"exception","detail":"ConnectionError"}');
INSERT INTO public.onceward_events VALUES ('8f2e2ad6-27e5-4c49-af9b-91345cacb3dd', 9, 'run/held', '2026-12-31 04:01:31.309287+00', '{"effect":"1.0","attempt":1,"reason":"no_reconciler","detail":""}');
INSERT INTO public.onceward_events VALUES ('8677871a-7a7a-4651-9155-25c195a4b605', 3, 'step/start', '2026-12-31 04:01:31.317327+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('8677871a-7a7a-4651-9155-25c195a4b605', 4, 'model/request', '2026-12-31 04:01:31.317327+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('8677871a-7a7a-4651-9155-25c195a4b605', 5, 'assistant/message', '2026-12-31 04:01:31.329168+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"refund","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('8677871a-7a7a-4651-9155-25c195a4b605', 6, 'tool/call', '2026-12-31 04:01:31.329168+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"refund","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('8677871a-7a7a-4651-9155-25c195a4b605', 7, 'wait/start', '2026-12-31 04:01:31.329168+00', '{"id":"w7","kind":"approval","effect":"1.0","data":{"tool":"refund","arguments":{}},"seconds":null,"outlasts_stop":false,"schema":{"additionalProperties":false,"properties":{},"type":"object"}}');
INSERT INTO public.onceward_events VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', 3, 'step/start', '2026-12-31 04:01:31.336132+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', 4, 'model/request', '2026-12-31 04:01:31.336132+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', 5, 'assistant/message', '2026-12-31 04:01:31.338383+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"report","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', 6, 'tool/call', '2026-12-31 04:01:31.338383+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"report","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', 7, 'tool/admitted', '2026-12-31 04:01:31.338383+00', '{"effect":"1.0","attempt":1,"epoch":1,"recovery":"read_only"}');
INSERT INTO public.onceward_events VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', 8, 'tool/result', '2026-12-31 04:01:31.350521+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"report","status":"ok","content":"[This result is stored as artifact b1618400-fbae-5299-a4b5-448f40c0102b: 73100 bytes of text/plain; charset=utf-8, SHA-256 7fff74fa802f2807e73336f6c4a70b3de73f16cf5f94f9a48fff5067eda2e6ea. Use read_artifact to read it.]\n[Preview]\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with \n[End of preview. The result goes on.]","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":"b1618400-fbae-5299-a4b5-448f40c0102b","ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO public.onceward_events VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', 9, 'step/start', '2026-12-31 04:01:31.350521+00', '{"step":2}');
INSERT INTO public.onceward_events VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', 10, 'model/tools', '2026-12-31 04:01:31.350521+00', '{"digest":"20a4fc005567f8e31ba860d6e651f952"}');
INSERT INTO public.onceward_events VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', 11, 'model/request', '2026-12-31 04:01:31.350521+00', '{"effect":"2","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', 12, 'assistant/message', '2026-12-31 04:01:31.357892+00', '{"effect":"2","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', 13, 'turn/end', '2026-12-31 04:01:31.357892+00', '{"outcome":"completed","text":"done","output":null,"error":null,"finish_reason":"stop","model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', 3, 'step/start', '2026-12-31 04:01:31.40507+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', 4, 'model/request', '2026-12-31 04:01:31.40507+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', 5, 'assistant/message', '2026-12-31 04:01:31.41095+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', 6, 'tool/call', '2026-12-31 04:01:31.41095+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', 7, 'tool/admitted', '2026-12-31 04:01:31.41095+00', '{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO public.onceward_events VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', 8, 'tool/result', '2026-12-31 04:01:31.41246+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO public.onceward_events VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', 9, 'step/start', '2026-12-31 04:01:31.41246+00', '{"step":2}');
INSERT INTO public.onceward_events VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', 10, 'model/request', '2026-12-31 04:01:31.41246+00', '{"effect":"2","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', 11, 'assistant/message', '2026-12-31 04:01:31.415746+00', '{"effect":"2","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', 12, 'turn/end', '2026-12-31 04:01:31.415746+00', '{"outcome":"completed","text":"done","output":null,"error":null,"finish_reason":"stop","model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('3d676d15-1d3b-42d4-9377-fb830dcea2ec', 8, 'wait/end', '2026-12-31 04:01:31.490978+00', '{"id":"w7","outcome":"answered","value":null,"by":null,"reason":null}');
INSERT INTO public.onceward_events VALUES ('3d676d15-1d3b-42d4-9377-fb830dcea2ec', 9, 'tool/result', '2026-12-31 04:01:31.504206+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"payer","status":"ok","content":"done","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO public.onceward_events VALUES ('3d676d15-1d3b-42d4-9377-fb830dcea2ec', 10, 'step/start', '2026-12-31 04:01:31.505138+00', '{"step":2}');
INSERT INTO public.onceward_events VALUES ('3d676d15-1d3b-42d4-9377-fb830dcea2ec', 11, 'model/request', '2026-12-31 04:01:31.505138+00', '{"effect":"2","attempt":1,"epoch":2,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('3d676d15-1d3b-42d4-9377-fb830dcea2ec', 12, 'assistant/message', '2026-12-31 04:01:31.507253+00', '{"effect":"2","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('3d676d15-1d3b-42d4-9377-fb830dcea2ec', 13, 'turn/end', '2026-12-31 04:01:31.507253+00', '{"outcome":"completed","text":"done","output":null,"error":null,"finish_reason":"stop","model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('d70490f5-a80e-43b3-a1e2-9e6b621b3f24', 3, 'step/start', '2026-12-31 04:01:31.777363+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('d70490f5-a80e-43b3-a1e2-9e6b621b3f24', 4, 'model/effect-not-started', '2026-12-31 04:01:31.777363+00', '{"effect":"1","reason":"fenced"}');
INSERT INTO public.onceward_events VALUES ('d70490f5-a80e-43b3-a1e2-9e6b621b3f24', 5, 'turn/end', '2026-12-31 04:01:31.777363+00', '{"outcome":"interrupted","text":null,"output":null,"error":null,"finish_reason":null,"model":null}');
INSERT INTO public.onceward_events VALUES ('d70490f5-a80e-43b3-a1e2-9e6b621b3f24', 1, 'turn/start', '2026-12-31 04:01:31.569581+00', '{"agent":"payer","message":{"role":"user","parts":[{"text":"Never mind.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('d70490f5-a80e-43b3-a1e2-9e6b621b3f24', 2, 'run/stop-requested', '2026-12-31 04:01:31.585816+00', '{"by":null,"reason":null}');
INSERT INTO public.onceward_events VALUES ('cb20e042-83d0-566f-b821-18c86f73d04f', 1, 'turn/start', '2026-12-31 04:01:31.837974+00', '{"agent":"payer","message":{"role":"user","parts":[{"text":"This plan has been approved.\n\n","opaque":null,"kind":"text"},{"text":"{\n \"title\": \"Pay\",\n \"steps\": {\n  \"1\": \"Pay\"\n }\n}","opaque":null,"kind":"text"},{"text":"\n\nCarry out only these steps. Call report_step as you start and finish each. The plan is complete only when every step is reported as done or skipped.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('3541e3cd-5850-49ea-9800-04d3018eaa5f', 1, 'turn/start', '2026-12-31 04:01:31.861337+00', '{"agent":"payer","message":{"role":"user","parts":[{"text":"Pay.","opaque":null,"kind":"text"},{"artifact_id":"481a1834-81c3-56eb-a754-020150578d58","media_type":"image/png","name":"receipt.png","kind":"file"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('a730bed4-c5ac-4253-ace2-af45a5eb94d7', 1, 'session/created', '2026-12-31 04:01:32.00835+00', '{"session":"paying"}');
INSERT INTO public.onceward_events VALUES ('a730bed4-c5ac-4253-ace2-af45a5eb94d7', 2, 'turn/start', '2026-12-31 04:01:32.00835+00', '{"agent":"paying","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('4cc14df0-fa74-4d67-b78c-1b4dc4986cd6', 1, 'session/created', '2026-12-31 04:01:32.010064+00', '{"session":"editing"}');
INSERT INTO public.onceward_events VALUES ('4cc14df0-fa74-4d67-b78c-1b4dc4986cd6', 2, 'turn/start', '2026-12-31 04:01:32.010064+00', '{"agent":"editing","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('8797af74-d72b-4e5e-b938-1ff21d915432', 1, 'session/created', '2026-12-31 04:01:32.011444+00', '{"session":"exporting"}');
INSERT INTO public.onceward_events VALUES ('8797af74-d72b-4e5e-b938-1ff21d915432', 2, 'turn/start', '2026-12-31 04:01:32.011444+00', '{"agent":"exporting","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('339898ca-e872-49ef-abc9-c65afe1c7b9b', 1, 'session/created', '2026-12-31 04:01:32.018435+00', '{"session":"asking"}');
INSERT INTO public.onceward_events VALUES ('339898ca-e872-49ef-abc9-c65afe1c7b9b', 2, 'turn/start', '2026-12-31 04:01:32.018435+00', '{"agent":"asking","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('9286b6b8-b87b-470f-9522-4ce04162d637', 1, 'session/created', '2026-12-31 04:01:32.020328+00', '{"session":"gated"}');
INSERT INTO public.onceward_events VALUES ('9286b6b8-b87b-470f-9522-4ce04162d637', 2, 'turn/start', '2026-12-31 04:01:32.020328+00', '{"agent":"gated","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('cf7ddd45-f10a-404b-b07a-3d879e81164f', 1, 'session/created', '2026-12-31 04:01:32.022274+00', '{"session":"pydantic-ai"}');
INSERT INTO public.onceward_events VALUES ('cf7ddd45-f10a-404b-b07a-3d879e81164f', 2, 'turn/start', '2026-12-31 04:01:32.022274+00', '{"agent":"pydantic-ai","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('9e2a5885-934e-4327-be55-1ac7c406f093', 1, 'session/created', '2026-12-31 04:01:32.023644+00', '{"session":"openai-agents"}');
INSERT INTO public.onceward_events VALUES ('9e2a5885-934e-4327-be55-1ac7c406f093', 2, 'turn/start', '2026-12-31 04:01:32.023644+00', '{"agent":"openai-agents","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('ee9c662c-ec3c-4660-9aee-154b85dd5cf7', 1, 'session/created', '2026-12-31 04:01:32.024608+00', '{"session":"langchain"}');
INSERT INTO public.onceward_events VALUES ('ee9c662c-ec3c-4660-9aee-154b85dd5cf7', 2, 'turn/start', '2026-12-31 04:01:32.024608+00', '{"agent":"langchain","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('38ead197-6ff2-4b66-84ca-85778ea60568', 1, 'session/created', '2026-12-31 04:01:32.025405+00', '{"session":"second"}');
INSERT INTO public.onceward_events VALUES ('38ead197-6ff2-4b66-84ca-85778ea60568', 2, 'turn/start', '2026-12-31 04:01:32.025405+00', '{"agent":"gated","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('5a6d4dea-d726-4e38-8161-941d6c61d987', 1, 'session/created', '2026-12-31 04:01:32.026365+00', '{"session":"failing"}');
INSERT INTO public.onceward_events VALUES ('5a6d4dea-d726-4e38-8161-941d6c61d987', 2, 'turn/start', '2026-12-31 04:01:32.026365+00', '{"agent":"paying","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('0c684e47-2b78-49ba-bd4a-677ae8e0b599', 1, 'turn/start', '2026-12-31 04:01:32.039537+00', '{"agent":"paying","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('3777a835-36f1-4610-93c3-2a4f5ed8895d', 1, 'session/created', '2026-12-31 04:01:32.043203+00', '{"session":"workflow:3777a835-36f1-4610-93c3-2a4f5ed8895d"}');
INSERT INTO public.onceward_events VALUES ('3777a835-36f1-4610-93c3-2a4f5ed8895d', 2, 'turn/start', '2026-12-31 04:01:32.043203+00', '{"agent":"fulfil","message":{"role":"user","parts":[{"text":"{\"order\": \"7\"}","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('a730bed4-c5ac-4253-ace2-af45a5eb94d7', 3, 'step/start', '2026-12-31 04:01:32.087186+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('a730bed4-c5ac-4253-ace2-af45a5eb94d7', 4, 'model/request', '2026-12-31 04:01:32.087186+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('a730bed4-c5ac-4253-ace2-af45a5eb94d7', 5, 'assistant/message', '2026-12-31 04:01:32.103011+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('a730bed4-c5ac-4253-ace2-af45a5eb94d7', 6, 'tool/call', '2026-12-31 04:01:32.103011+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('a730bed4-c5ac-4253-ace2-af45a5eb94d7', 7, 'tool/admitted', '2026-12-31 04:01:32.103011+00', '{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO public.onceward_events VALUES ('a730bed4-c5ac-4253-ace2-af45a5eb94d7', 8, 'tool/result', '2026-12-31 04:01:32.108058+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO public.onceward_events VALUES ('a730bed4-c5ac-4253-ace2-af45a5eb94d7', 9, 'step/start', '2026-12-31 04:01:32.108058+00', '{"step":2}');
INSERT INTO public.onceward_events VALUES ('a730bed4-c5ac-4253-ace2-af45a5eb94d7', 10, 'model/request', '2026-12-31 04:01:32.108058+00', '{"effect":"2","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('a730bed4-c5ac-4253-ace2-af45a5eb94d7', 11, 'assistant/message', '2026-12-31 04:01:32.115029+00', '{"effect":"2","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('a730bed4-c5ac-4253-ace2-af45a5eb94d7', 12, 'turn/end', '2026-12-31 04:01:32.115029+00', '{"outcome":"completed","text":"done","output":null,"error":null,"finish_reason":"stop","model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('4cc14df0-fa74-4d67-b78c-1b4dc4986cd6', 3, 'step/start', '2026-12-31 04:01:32.123558+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('4cc14df0-fa74-4d67-b78c-1b4dc4986cd6', 4, 'model/request', '2026-12-31 04:01:32.123558+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('4cc14df0-fa74-4d67-b78c-1b4dc4986cd6', 5, 'assistant/message', '2026-12-31 04:01:32.135116+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"refund","arguments":{"cents":900},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('4cc14df0-fa74-4d67-b78c-1b4dc4986cd6', 6, 'tool/call', '2026-12-31 04:01:32.135116+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"refund","arguments":{"cents":900}}');
INSERT INTO public.onceward_events VALUES ('5a6d4dea-d726-4e38-8161-941d6c61d987', 6, 'tool/call', '2026-12-31 04:01:32.909574+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('4cc14df0-fa74-4d67-b78c-1b4dc4986cd6', 7, 'wait/start', '2026-12-31 04:01:32.135116+00', '{"id":"w7","kind":"approval","effect":"1.0","data":{"tool":"refund","arguments":{"cents":900}},"seconds":null,"outlasts_stop":false,"schema":{"additionalProperties":false,"properties":{"cents":{"type":"integer"}},"required":["cents"],"type":"object"}}');
INSERT INTO public.onceward_events VALUES ('8797af74-d72b-4e5e-b938-1ff21d915432', 3, 'step/start', '2026-12-31 04:01:32.141189+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('8797af74-d72b-4e5e-b938-1ff21d915432', 4, 'model/request', '2026-12-31 04:01:32.141189+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('8797af74-d72b-4e5e-b938-1ff21d915432', 5, 'assistant/message', '2026-12-31 04:01:32.144907+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"export","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('8797af74-d72b-4e5e-b938-1ff21d915432', 6, 'tool/call', '2026-12-31 04:01:32.144907+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"export","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('8797af74-d72b-4e5e-b938-1ff21d915432', 7, 'tool/admitted', '2026-12-31 04:01:32.144907+00', '{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO public.onceward_events VALUES ('8797af74-d72b-4e5e-b938-1ff21d915432', 8, 'wait/start', '2026-12-31 04:01:32.154114+00', '{"id":"w8","kind":"job","effect":"1.0","data":{"tool":"export","arguments":{},"effect_key":"55a7bfbb-3d20-56dc-bcfe-af34daeede8d"},"seconds":283824000.0,"outlasts_stop":true,"schema":null}');
INSERT INTO public.onceward_events VALUES ('339898ca-e872-49ef-abc9-c65afe1c7b9b', 3, 'step/start', '2026-12-31 04:01:32.159289+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('339898ca-e872-49ef-abc9-c65afe1c7b9b', 4, 'model/request', '2026-12-31 04:01:32.159289+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('339898ca-e872-49ef-abc9-c65afe1c7b9b', 5, 'assistant/message', '2026-12-31 04:01:32.166179+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"ask_user","arguments":{"question":"Which?","choices":["this","that"]},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('339898ca-e872-49ef-abc9-c65afe1c7b9b', 6, 'tool/call', '2026-12-31 04:01:32.166179+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"ask_user","arguments":{"question":"Which?","choices":["this","that"]}}');
INSERT INTO public.onceward_events VALUES ('339898ca-e872-49ef-abc9-c65afe1c7b9b', 7, 'wait/start', '2026-12-31 04:01:32.166179+00', '{"id":"w7","kind":"question","effect":"1.0","data":{"question":"Which?","choices":["this","that"]},"seconds":null,"outlasts_stop":false,"schema":null}');
INSERT INTO public.onceward_events VALUES ('9286b6b8-b87b-470f-9522-4ce04162d637', 3, 'step/start', '2026-12-31 04:01:32.177091+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('9286b6b8-b87b-470f-9522-4ce04162d637', 4, 'model/request', '2026-12-31 04:01:32.177091+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('9286b6b8-b87b-470f-9522-4ce04162d637', 5, 'assistant/message', '2026-12-31 04:01:32.183571+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('9286b6b8-b87b-470f-9522-4ce04162d637', 6, 'turn/end', '2026-12-31 04:01:32.183571+00', '{"outcome":"completed","text":"done","output":null,"error":null,"finish_reason":"stop","model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('cf7ddd45-f10a-404b-b07a-3d879e81164f', 3, 'step/start', '2026-12-31 04:01:32.20988+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('cf7ddd45-f10a-404b-b07a-3d879e81164f', 4, 'model/request', '2026-12-31 04:01:32.20988+00', '{"effect":"1","attempt":1,"epoch":1,"model":"function:function::stream"}');
INSERT INTO public.onceward_events VALUES ('cf7ddd45-f10a-404b-b07a-3d879e81164f', 5, 'assistant/message', '2026-12-31 04:01:32.335877+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_0_0","tool":"wire","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":{"pydantic_ai":{"model_name":"function::stream"}},"version":1},"model":"function:function::stream","input_tokens":50,"output_tokens":1,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":0,"reasoning_tokens":0,"cost":null}');
INSERT INTO public.onceward_events VALUES ('cf7ddd45-f10a-404b-b07a-3d879e81164f', 6, 'tool/call', '2026-12-31 04:01:32.335877+00', '{"effect":"1.0","call_id":"call_0_0","tool":"wire","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('cf7ddd45-f10a-404b-b07a-3d879e81164f', 7, 'wait/start', '2026-12-31 04:01:32.335877+00', '{"id":"w7","kind":"approval","effect":"1.0","data":{"tool":"wire","arguments":{}},"seconds":null,"outlasts_stop":false,"schema":{"additionalProperties":false,"properties":{},"type":"object"}}');
INSERT INTO public.onceward_events VALUES ('9e2a5885-934e-4327-be55-1ac7c406f093', 3, 'step/start', '2026-12-31 04:01:32.510218+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('9e2a5885-934e-4327-be55-1ac7c406f093', 4, 'model/request', '2026-12-31 04:01:32.510218+00', '{"effect":"1","attempt":1,"epoch":1,"model":"openai:Model"}');
INSERT INTO public.onceward_events VALUES ('9e2a5885-934e-4327-be55-1ac7c406f093', 5, 'assistant/message', '2026-12-31 04:01:32.635778+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_0_0","tool":"wire","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":{"openai_agents":[{"arguments":"{}","call_id":"call_0_0","name":"wire","type":"function_call"}]},"version":1},"model":"openai:Model","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('9e2a5885-934e-4327-be55-1ac7c406f093', 6, 'tool/call', '2026-12-31 04:01:32.635778+00', '{"effect":"1.0","call_id":"call_0_0","tool":"wire","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('9e2a5885-934e-4327-be55-1ac7c406f093', 7, 'wait/start', '2026-12-31 04:01:32.635778+00', '{"id":"w7","kind":"approval","effect":"1.0","data":{"tool":"wire","arguments":{}},"seconds":null,"outlasts_stop":false,"schema":{"properties":{},"title":"wire_args","type":"object","additionalProperties":false,"required":[]}}');
INSERT INTO public.onceward_events VALUES ('ee9c662c-ec3c-4660-9aee-154b85dd5cf7', 3, 'step/start', '2026-12-31 04:01:32.796057+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('ee9c662c-ec3c-4660-9aee-154b85dd5cf7', 4, 'model/request', '2026-12-31 04:01:32.796057+00', '{"effect":"1","attempt":1,"epoch":1,"model":"model:scripted"}');
INSERT INTO public.onceward_events VALUES ('ee9c662c-ec3c-4660-9aee-154b85dd5cf7', 5, 'assistant/message', '2026-12-31 04:01:32.826272+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_0_0","tool":"wire","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":{"langchain":{"response_metadata":{},"content":"","id":"lc_run--01a2ca42-9c7f-7147-852d-982b21f8dfde-0","additional_kwargs":{},"usage_metadata":null}},"version":1},"model":"model:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('ee9c662c-ec3c-4660-9aee-154b85dd5cf7', 6, 'tool/call', '2026-12-31 04:01:32.826272+00', '{"effect":"1.0","call_id":"call_0_0","tool":"wire","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('ee9c662c-ec3c-4660-9aee-154b85dd5cf7', 7, 'wait/start', '2026-12-31 04:01:32.826272+00', '{"id":"w7","kind":"approval","effect":"1.0","data":{"tool":"wire","arguments":{}},"seconds":null,"outlasts_stop":false,"schema":{"properties":{},"title":"wire","type":"object"}}');
INSERT INTO public.onceward_events VALUES ('38ead197-6ff2-4b66-84ca-85778ea60568', 3, 'step/start', '2026-12-31 04:01:32.866283+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('38ead197-6ff2-4b66-84ca-85778ea60568', 4, 'wait/start', '2026-12-31 04:01:32.866283+00', '{"id":"w4","kind":"gate","effect":"1","data":{"gate":"slow","gate_kind":"rate"},"seconds":null,"outlasts_stop":false,"schema":null}');
INSERT INTO public.onceward_events VALUES ('5a6d4dea-d726-4e38-8161-941d6c61d987', 3, 'step/start', '2026-12-31 04:01:32.896726+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('5a6d4dea-d726-4e38-8161-941d6c61d987', 4, 'model/request', '2026-12-31 04:01:32.896726+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('5a6d4dea-d726-4e38-8161-941d6c61d987', 5, 'assistant/message', '2026-12-31 04:01:32.909574+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO public.onceward_events VALUES ('5a6d4dea-d726-4e38-8161-941d6c61d987', 7, 'tool/admitted', '2026-12-31 04:01:32.909574+00', '{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO public.onceward_events VALUES ('5a6d4dea-d726-4e38-8161-941d6c61d987', 8, 'tool/result', '2026-12-31 04:01:32.918198+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO public.onceward_events VALUES ('5a6d4dea-d726-4e38-8161-941d6c61d987', 9, 'step/start', '2026-12-31 04:01:32.918198+00', '{"step":2}');
INSERT INTO public.onceward_events VALUES ('5a6d4dea-d726-4e38-8161-941d6c61d987', 10, 'run/failing', '2026-12-31 04:01:32.918198+00', '{"error":{"code":"step_limit","message":"The run reached its limit of 1 steps. Raise Limits(steps=...) if it needs more."}}');
INSERT INTO public.onceward_events VALUES ('5a6d4dea-d726-4e38-8161-941d6c61d987', 11, 'turn/end', '2026-12-31 04:01:32.918198+00', '{"outcome":"failed","text":null,"output":null,"error":{"code":"step_limit","message":"The run reached its limit of 1 steps. Raise Limits(steps=...) if it needs more."},"finish_reason":"tool_call","model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('3777a835-36f1-4610-93c3-2a4f5ed8895d', 3, 'tool/call', '2026-12-31 04:01:32.939647+00', '{"effect":"1.0","call_id":"","tool":"pay","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('3777a835-36f1-4610-93c3-2a4f5ed8895d', 4, 'tool/admitted', '2026-12-31 04:01:32.939647+00', '{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO public.onceward_events VALUES ('3777a835-36f1-4610-93c3-2a4f5ed8895d', 5, 'tool/result', '2026-12-31 04:01:32.953729+00', '{"effect":"1.0","call_id":"","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO public.onceward_events VALUES ('3777a835-36f1-4610-93c3-2a4f5ed8895d', 6, 'tool/call', '2026-12-31 04:01:32.953729+00', '{"effect":"1.1","call_id":"","tool":"flow:event","arguments":{"name":"shipped"}}');
INSERT INTO public.onceward_events VALUES ('3777a835-36f1-4610-93c3-2a4f5ed8895d', 7, 'wait/start', '2026-12-31 04:01:32.965302+00', '{"id":"w7","kind":"event","effect":"1.1","data":{"name":"shipped"},"seconds":null,"outlasts_stop":false,"schema":null}');
INSERT INTO public.onceward_events VALUES ('7d42d992-52ca-5502-aa73-4fc9e3795e66', 1, 'turn/start', '2026-12-31 04:01:32.00835+00', '{"agent":"paying","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('7d42d992-52ca-5502-aa73-4fc9e3795e66', 2, 'step/start', '2026-12-31 04:01:32.087186+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('7d42d992-52ca-5502-aa73-4fc9e3795e66', 3, 'assistant/message', '2026-12-31 04:01:32.103011+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":0,"reasoning_tokens":0,"cost":"0"}');
INSERT INTO public.onceward_events VALUES ('7d42d992-52ca-5502-aa73-4fc9e3795e66', 4, 'tool/call', '2026-12-31 04:01:32.103011+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('7d42d992-52ca-5502-aa73-4fc9e3795e66', 5, 'tool/result', '2026-12-31 04:01:32.108058+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO public.onceward_events VALUES ('7d42d992-52ca-5502-aa73-4fc9e3795e66', 6, 'step/start', '2026-12-31 04:01:32.108058+00', '{"step":2}');
INSERT INTO public.onceward_events VALUES ('7d42d992-52ca-5502-aa73-4fc9e3795e66', 7, 'assistant/message', '2026-12-31 04:01:32.115029+00', '{"effect":"2","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop","finish_detail":null,"cached_tokens":0,"reasoning_tokens":0,"cost":"0"}');
INSERT INTO public.onceward_events VALUES ('7d42d992-52ca-5502-aa73-4fc9e3795e66', 8, 'turn/end', '2026-12-31 04:01:32.115029+00', '{"outcome":"completed","text":"done","output":null,"error":null,"finish_reason":"stop","model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('75441502-b186-50b9-8ba8-a6f6594c56f3', 1, 'turn/start', '2026-12-31 04:01:32.00835+00', '{"agent":"paying","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('75441502-b186-50b9-8ba8-a6f6594c56f3', 2, 'step/start', '2026-12-31 04:01:32.087186+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('75441502-b186-50b9-8ba8-a6f6594c56f3', 3, 'assistant/message', '2026-12-31 04:01:32.103011+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":0,"reasoning_tokens":0,"cost":"0"}');
INSERT INTO public.onceward_events VALUES ('75441502-b186-50b9-8ba8-a6f6594c56f3', 4, 'tool/call', '2026-12-31 04:01:32.103011+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('75441502-b186-50b9-8ba8-a6f6594c56f3', 5, 'tool/result', '2026-12-31 04:01:32.108058+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO public.onceward_events VALUES ('75441502-b186-50b9-8ba8-a6f6594c56f3', 6, 'run/retried', '2026-12-31 04:01:33.123003+00', '{"run_id":"a730bed4-c5ac-4253-ace2-af45a5eb94d7","by":"bob","reason":null}');
INSERT INTO public.onceward_events VALUES ('03ad9ba4-9aa1-5f4f-a9ee-80630444c08f', 1, 'turn/start', '2026-12-31 04:01:32.026365+00', '{"agent":"paying","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('03ad9ba4-9aa1-5f4f-a9ee-80630444c08f', 2, 'step/start', '2026-12-31 04:01:32.896726+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('03ad9ba4-9aa1-5f4f-a9ee-80630444c08f', 3, 'assistant/message', '2026-12-31 04:01:32.909574+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":0,"reasoning_tokens":0,"cost":"0"}');
INSERT INTO public.onceward_events VALUES ('03ad9ba4-9aa1-5f4f-a9ee-80630444c08f', 4, 'tool/call', '2026-12-31 04:01:32.909574+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('03ad9ba4-9aa1-5f4f-a9ee-80630444c08f', 5, 'tool/result', '2026-12-31 04:01:32.918198+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO public.onceward_events VALUES ('03ad9ba4-9aa1-5f4f-a9ee-80630444c08f', 6, 'run/retried', '2026-12-31 04:01:33.19032+00', '{"run_id":"5a6d4dea-d726-4e38-8161-941d6c61d987","by":null,"reason":null}');
INSERT INTO public.onceward_gate_passes VALUES ('bf2afd1b-2da6-5390-8add-a6e1d35bcd27', 1, '270211805c0f36db8ab06473eb32ae56', false, 1, '2027-01-01 04:01:32.421089+00');
INSERT INTO public.onceward_gate_queue VALUES ('38ead197-6ff2-4b66-84ca-85778ea60568', '1', '270211805c0f36db8ab06473eb32ae56', NULL, 'w4', 1, 'low:bob', 16, '2026-12-31 04:01:32.840276+00', NULL);
INSERT INTO public.onceward_gates VALUES ('270211805c0f36db8ab06473eb32ae56', 'slow', 'rate', 1, 86400.25, 1, '2027-01-01 04:01:32.421089+00', NULL, NULL, NULL, NULL);
INSERT INTO public.onceward_gates VALUES ('d5685a0ac91cdeb5771587954a353e7a', 'monthly', 'budget', NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.onceward_kept_events VALUES ('e71a94e7-c1b4-572f-9298-93f8f60ce9f7', 1, '3777a835-36f1-4610-93c3-2a4f5ed8895d', 'bob', 'seen', '"by Bob"', '2026-12-31 04:01:33.24238+00');
INSERT INTO public.onceward_notes VALUES ('8f2e2ad6-27e5-4c49-af9b-91345cacb3dd', 'traceback', 'tool email', '1.0', 1, 'Traceback: ConnectionError', '2026-12-31 04:01:31.311639+00');
INSERT INTO public.onceward_plan_revisions VALUES ('175dccd6-a472-505d-9a6e-0dcd1a93f5c0', 1, 'ec113dea-b7b4-5983-a4f0-4dc84599573b', 1, 'd94075e8-ec34-4035-82c0-7903d2439523', 'propose', '{"expected":null,"run_id":"2fba02f7-7f87-4297-ab5d-c842d09f9f5b","by":null,"reason":null,"proposal_id":"d94075e8-ec34-4035-82c0-7903d2439523","title":"Pay","steps":["Pay"]}', '2026-12-31 04:01:31.187341+00');
INSERT INTO public.onceward_plan_revisions VALUES ('175dccd6-a472-505d-9a6e-0dcd1a93f5c0', 2, 'ec113dea-b7b4-5983-a4f0-4dc84599573b', 1, '5fd48eb1-046e-5efc-b5ff-cce5a9aee809', 'approve', '{"expected":1,"run_id":"cb20e042-83d0-566f-b821-18c86f73d04f","by":null,"reason":null,"proposal_id":"d94075e8-ec34-4035-82c0-7903d2439523","execution_id":"5fd48eb1-046e-5efc-b5ff-cce5a9aee809","grant":{"agent":"payer","tools":["pay"],"model":null,"limits":null,"language":null}}', '2026-12-31 04:01:31.808402+00');
INSERT INTO public.onceward_plans VALUES ('175dccd6-a472-505d-9a6e-0dcd1a93f5c0', 'ec113dea-b7b4-5983-a4f0-4dc84599573b', 'alice', 'planner', 'planner', '{"owner":"alice","planner":"planner","session":"planner","revision":2,"proposal":{"id":"d94075e8-ec34-4035-82c0-7903d2439523","revision":1,"status":"approved","title":"Pay","steps":["Pay"],"digest":"6e558ff7ee03903cece9f09a8c270656663c3ae05d52466141ea5b763440cfa8","run_id":"2fba02f7-7f87-4297-ab5d-c842d09f9f5b"},"execution":{"id":"5fd48eb1-046e-5efc-b5ff-cce5a9aee809","status":"awaiting_admission","run_id":"cb20e042-83d0-566f-b821-18c86f73d04f","grant":{"agent":"payer","tools":["pay"],"model":null,"limits":null,"language":null},"steps":[{"number":1,"text":"Pay","status":"pending","note":null}],"stopping":null,"reason":null,"unconfirmed":[]},"action":"approve","at":"2026-12-31T04:01:31.808402Z","by":null,"reason":null,"run_id":"cb20e042-83d0-566f-b821-18c86f73d04f"}', '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', NULL);
INSERT INTO public.onceward_runs VALUES ('66d8c968-7bbe-5ef2-b98c-7e1cc2b87873', 'alice', 'assignment:66d8c968-7bbe-5ef2-b98c-7e1cc2b87873', 'dcd133fa-aa8e-5eb5-8cf1-5978134b3325', 1, 'assignment', 'worker', NULL, '{"metadata":{"ticket":{"id":"3a28af94-1bcf-508a-a280-7cc96a6e8c11","session":"board","workspace":null}},"limits":null,"trace":{},"priority":"normal","details":{"orders":{"nonce":"4a2e82edd77072d7efeb099627a6e8cb","directive_text":"{\"agent\":\"worker\",\"route\":null,\"model_source\":null,\"limits\":null,\"tools\":[],\"deadline\":null,\"depth\":1}","wait_id":null,"ticket_id":"3a28af94-1bcf-508a-a280-7cc96a6e8c11"}},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":24,"tool_calls":120,"seconds":900.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","read_work_plan","update_work_plan","ask_question","submit_work"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"You are working on one ticket. The first message is its packet, in JSON. Meet the contract''s objective and acceptance criteria, within its constraints. Keep your steps with update_work_plan, use ask_question if you cannot go on, and finish by calling submit_work.","model_settings":{},"live_settings":[],"tool_set":"579da3ef3951c6fea35a30afbe36ddce","output_schema":null,"history":{"turns":0,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}', 'completed', 9, 8, 1, 'dadc29b12b561a0d', 'node-2', 0, NULL, NULL, false, NULL, 1, 0, 0, NULL, NULL, 0.0001136770001721743, 0, 1173, '2026-12-31 04:01:30.560261+00', NULL, '2026-12-31 04:01:31.128707+00', NULL, NULL, NULL, 1, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', 'alice', 'script:478d8885-598b-4728-aab3-d16e38548882', '4423b150-f92a-52f3-ae09-6db4516cf94f', 1, 'script', '@scripts', NULL, '{"metadata":{"script_id":"478d8885-598b-4728-aab3-d16e38548882","target":"till"},"limits":null,"trace":{},"priority":"normal","details":{"script_id":"478d8885-598b-4728-aab3-d16e38548882","name":"script","hash":"d9a1a25c18505ae336370d05f6a7040c16f413df125d73b5d8d6aa46633f5e3f","target":"till","permissions":["pay"],"restart":"checkpoint"},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":null,"tool_calls":10000,"seconds":600.0,"tokens":null,"spilled_bytes":67108864},"tools":["pay"],"model":"","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":null,"output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}', 'completed', 8, 12, 1, '19c5b957e5dd05f0', 'node-2', 0, NULL, NULL, false, NULL, 0, 0, 1, NULL, NULL, 0.10467293400097333, 1, 371, '2026-12-31 04:01:30.579125+00', NULL, '2026-12-31 04:01:30.831516+00', 0, 0, 0, 0, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('2fba02f7-7f87-4297-ab5d-c842d09f9f5b', 'alice', 'planner', 'ec113dea-b7b4-5983-a4f0-4dc84599573b', 1, 'turn', 'planner', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email","propose_plan"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"80016f28e30c7a33bc26bb9ed518d09d","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}', 'completed', 4, 8, 1, '5d78722e8246760c', 'node-2', 0, NULL, NULL, false, NULL, 1, 0, 0, NULL, NULL, 0.0001099700002669124, 0, 889, '2026-12-31 04:01:30.542415+00', NULL, '2026-12-31 04:01:31.208803+00', NULL, NULL, NULL, 1, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('8677871a-7a7a-4651-9155-25c195a4b605', 'alice', 'refunder', 'f60e2749-86ff-561e-8720-153d4e710ae7', 1, 'turn', 'refunder', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"a12bc2f5c56039a6341c94230d63f253","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}', 'waiting', 2, 7, 1, '609f89ff800fccec', 'node-2', 0, NULL, NULL, false, NULL, 1, 0, 0, NULL, NULL, 0.00012847400012105936, 0, 522, '2026-12-31 04:01:30.534999+00', NULL, NULL, NULL, NULL, NULL, 1, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('8f2e2ad6-27e5-4c49-af9b-91345cacb3dd', 'alice', 'mailer', '91a7a11f-783b-5999-b083-67418b07121b', 1, 'turn', 'mailer', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"a12bc2f5c56039a6341c94230d63f253","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}', 'reconciling', 4, 9, 2, '64079b76735926da', 'node-2', 0, NULL, '2026-12-31 04:01:32.556631+00', false, NULL, 1, 0, 1, NULL, NULL, 0.0009531139999126026, 0, 519, '2026-12-31 04:01:30.538945+00', NULL, NULL, NULL, NULL, NULL, 1, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('d70490f5-a80e-43b3-a1e2-9e6b621b3f24', 'alice', 'chat', 'ddb6e928-af76-5c37-8b29-4d1acc6a97c9', 2, 'turn', 'payer', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', NULL, 'cancelled', 2, 5, 0, NULL, NULL, 0, NULL, NULL, false, NULL, 0, 0, 0, NULL, NULL, 0, 0, 146, '2026-12-31 04:01:31.569581+00', '2026-12-31 04:01:31.584464+00', '2026-12-31 04:01:31.775031+00', 0, 0, 0, 0, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('cb20e042-83d0-566f-b821-18c86f73d04f', 'alice', 'planner', 'ec113dea-b7b4-5983-a4f0-4dc84599573b', 2, 'plan', 'payer', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{"planner":"planner","grant":{"agent":"payer","tools":["pay"],"model":null,"limits":null,"language":null},"unconfirmed":[]},"needs":[],"budgets":[],"lineage":null}', NULL, 'queued', 0, 1, 0, NULL, NULL, 0, NULL, '2026-12-31 04:01:33.834068+00', false, NULL, 0, 0, 0, NULL, NULL, 0, 0, 462, '2026-12-31 04:01:31.834068+00', NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('3541e3cd-5850-49ea-9800-04d3018eaa5f', 'alice', 'chat', 'ddb6e928-af76-5c37-8b29-4d1acc6a97c9', 3, 'turn', 'payer', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', NULL, 'queued', 0, 1, 0, NULL, NULL, 0, NULL, '2026-12-31 04:01:33.859504+00', false, NULL, 0, 0, 0, NULL, NULL, 0, 4, 254, '2026-12-31 04:01:31.859504+00', NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('94fbe299-4750-5847-b098-36f7df7b8cb7', 'alice', 'delegate:94fbe299-4750-5847-b098-36f7df7b8cb7', '61e405b3-3f12-57ed-81fb-b55ef8b9e6ef', 1, 'delegate', 'payer', '3d676d15-1d3b-42d4-9377-fb830dcea2ec', '{"metadata":{},"limits":{"steps":24,"tool_calls":120,"seconds":900.0,"tokens":null,"spilled_bytes":67108864},"trace":{},"priority":"normal","details":{"orders":{"nonce":"c1446e29be1017ae3294ef998e265727","directive_text":"{\"agent\":\"payer\",\"route\":{\"provider\":\"scripted\",\"model\":\"scripted\",\"context_window\":null,\"thinking\":null,\"inherited\":false},\"model_source\":{\"agent\":\"payer\",\"run_id\":\"3d676d15-1d3b-42d4-9377-fb830dcea2ec\",\"session\":\"lead\"},\"limits\":{\"steps\":24,\"tool_calls\":120,\"seconds\":900.0,\"tokens\":null,\"spilled_bytes\":67108864},\"tools\":null,\"deadline\":\"2026-12-31T04:16:31.246350Z\",\"depth\":1}","wait_id":"w7","ticket_id":null}},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":24,"tool_calls":120,"seconds":900.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"a12bc2f5c56039a6341c94230d63f253","output_schema":null,"history":{"turns":0,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}', 'completed', 4, 12, 1, '77d8e4cfd4683d0c', 'node-2', 0, NULL, NULL, false, NULL, 2, 0, 1, NULL, NULL, 0.0004313090007599385, 0, 1082, '2026-12-31 04:01:31.254669+00', NULL, '2026-12-31 04:01:31.415169+00', NULL, NULL, NULL, 2, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('f7f6288c-dbd7-41fa-9cd9-82c8f0a1135d', 'alice', 'chat', 'ddb6e928-af76-5c37-8b29-4d1acc6a97c9', 1, 'turn', 'reporter', NULL, '{"metadata":{"n":1},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"a12bc2f5c56039a6341c94230d63f253","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}', 'completed', 4, 13, 1, '35f0e25cd3a40337', 'node-2', 0, NULL, NULL, false, NULL, 2, 0, 1, NULL, NULL, 0.0023862939997343346, 73104, 3840, '2026-12-31 04:01:30.512482+00', NULL, '2026-12-31 04:01:31.357892+00', NULL, NULL, NULL, 2, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('3d676d15-1d3b-42d4-9377-fb830dcea2ec', 'alice', 'lead', 'd0f00e3e-b2ff-5da3-9d53-a7d224f5f59c', 1, 'turn', 'lead', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","payer"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"e3bea60132f65295dcdcd775a08eb23c","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}', 'completed', 10, 13, 2, 'fd320e6b4166b21d', 'node-2', 0, NULL, NULL, false, NULL, 2, 0, 0, NULL, NULL, 0.00022676299977320014, 0, 1097, '2026-12-31 04:01:30.54107+00', NULL, '2026-12-31 04:01:31.507253+00', NULL, NULL, NULL, 2, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('0c684e47-2b78-49ba-bd4a-677ae8e0b599', 'bob', 'later', 'a4c837b8-3559-5c5e-aa10-37c2942baf85', -1, 'turn', 'paying', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', NULL, 'waiting', 0, 1, 0, NULL, NULL, 0, NULL, NULL, false, NULL, 0, 0, 0, NULL, NULL, 0, 0, 0, '2026-12-31 04:01:32.038453+00', NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('9e2a5885-934e-4327-be55-1ac7c406f093', 'bob', 'openai-agents', 'a8a2aee4-c431-514a-84fb-f493034cd3d4', 1, 'turn', 'openai-agents', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","onceward:replay","onceward:openai-agents"],"model":"openai:Model","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":null,"output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":true,"version":null,"needs":[],"meters":[],"holds_places":false}', 'waiting', 4, 7, 1, 'bdceec816bbc06dc', 'node-3', 0, NULL, NULL, false, NULL, 1, 0, 0, NULL, NULL, 0.000981070000307227, 0, 596, '2026-12-31 04:01:32.023644+00', NULL, NULL, NULL, NULL, NULL, 1, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('cf7ddd45-f10a-404b-b07a-3d879e81164f', 'bob', 'pydantic-ai', '7f854a79-e312-5932-b90c-44ab8bac9d11', 1, 'turn', 'pydantic-ai', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","onceward:replay","onceward:pydantic-ai"],"model":"function:function::stream","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":null,"output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":true,"version":null,"needs":[],"meters":[],"holds_places":false}', 'waiting', 4, 7, 1, '667e2d5ddcac73be', 'node-3', 0, NULL, NULL, false, NULL, 1, 0, 0, 50, 1, 0.004583430999900884, 0, 549, '2026-12-31 04:01:32.022274+00', NULL, NULL, 0, 0, NULL, 52, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('ee9c662c-ec3c-4660-9aee-154b85dd5cf7', 'bob', 'langchain', 'aa5fccf1-7747-5f6e-8fd3-b2ccbbebbad7', 1, 'turn', 'langchain', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","onceward:replay","onceward:langchain"],"model":"model:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":null,"output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":true,"version":null,"needs":[],"meters":[],"holds_places":false}', 'waiting', 3, 7, 1, '4bd5a9188b8f3a2c', 'node-3', 0, NULL, NULL, false, NULL, 1, 0, 0, NULL, NULL, 0.003602072999910888, 0, 648, '2026-12-31 04:01:32.024608+00', NULL, NULL, NULL, NULL, NULL, 1, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('38ead197-6ff2-4b66-84ca-85778ea60568', 'bob', 'second', '7111916b-0947-5f4e-92b3-01959115e3ee', 1, 'turn', 'gated', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"low","details":{},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","pay","refund","export","ask_user","onceward:gates"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"2546a99e8c5fb61e70d765a204f24104","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}', 'waiting', 2, 4, 1, 'e314502d0f9edfdf', 'node-3', 0, NULL, NULL, false, NULL, 0, 0, 0, NULL, NULL, 0, 0, 137, '2026-12-31 04:01:32.025405+00', NULL, NULL, 0, 0, 0, 0, 1, NULL);
INSERT INTO public.onceward_runs VALUES ('7d42d992-52ca-5502-aa73-4fc9e3795e66', 'bob', 'forked', 'eeb7d842-a8b2-5549-8414-53a58efbc69a', 1, 'fork', 'paying', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', NULL, 'completed', 0, 8, 0, NULL, NULL, 0, NULL, NULL, false, NULL, 0, 0, 0, NULL, NULL, 0, 0, 1067, '2026-12-31 04:01:33.089622+00', NULL, '2026-12-31 04:01:33.089622+00', NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('4cc14df0-fa74-4d67-b78c-1b4dc4986cd6', 'bob', 'editing', '8f4cc89b-108e-5321-b125-840bc55e4e02', 1, 'turn', 'editing', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","pay","refund","export","ask_user","onceward:edited-arguments"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"2546a99e8c5fb61e70d765a204f24104","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}', 'queued', 3, 7, 1, '5b0e1cf7d1d41161', 'node-3', 0, NULL, '2026-12-31 04:01:35.21616+00', false, NULL, 1, 0, 0, NULL, NULL, 0.00011470800018287264, 0, 531, '2026-12-31 04:01:32.010064+00', NULL, NULL, NULL, NULL, NULL, 1, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('5a6d4dea-d726-4e38-8161-941d6c61d987', 'bob', 'failing', '0a67d043-fccc-5c4a-9571-9ea7eb864f70', 1, 'turn', 'paying', NULL, '{"metadata":{},"limits":{"steps":1,"tool_calls":null,"seconds":null,"tokens":null,"spilled_bytes":null},"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":1,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","pay","refund","export","ask_user","onceward:gates"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"2546a99e8c5fb61e70d765a204f24104","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[{"kind":"budget","name":"monthly","key":null,"limit":1000000,"unit":"tokens","per":"month"}],"holds_places":false}', 'failed', 3, 11, 1, 'd15cae2963c4f03f', 'node-3', 0, NULL, NULL, false, NULL, 1, 0, 1, NULL, NULL, 0.000358925000000454, 0, 0, '2026-12-31 04:01:32.026365+00', NULL, '2026-12-31 04:01:32.917414+00', NULL, NULL, NULL, 1, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('8797af74-d72b-4e5e-b938-1ff21d915432', 'bob', 'exporting', 'd81e4ddb-aa6e-528b-8259-637810e8da4f', 1, 'turn', 'exporting', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","pay","refund","export","ask_user","onceward:jobs"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"2546a99e8c5fb61e70d765a204f24104","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}', 'waiting', 3, 8, 1, '3d64f5791adeebd7', 'node-3', 0, NULL, NULL, false, NULL, 1, 0, 1, NULL, NULL, 0.002545991000260983, 0, 522, '2026-12-31 04:01:32.011444+00', NULL, NULL, NULL, NULL, NULL, 1, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('339898ca-e872-49ef-abc9-c65afe1c7b9b', 'bob', 'asking', 'c6375fe5-ab59-52b6-989a-ce3ef05ca7de', 1, 'turn', 'asking', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","pay","refund","export","ask_user","onceward:ask-user"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"2546a99e8c5fb61e70d765a204f24104","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}', 'waiting', 2, 7, 1, '326e78e76fe34841', 'node-3', 0, NULL, NULL, false, NULL, 1, 0, 0, NULL, NULL, 0.00025378100008310867, 0, 566, '2026-12-31 04:01:32.018435+00', NULL, NULL, NULL, NULL, NULL, 1, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('9286b6b8-b87b-470f-9522-4ce04162d637', 'bob', 'gated', 'ab6420cd-7c7a-5fa1-8030-980cd6b7c96c', 1, 'turn', 'gated', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","pay","refund","export","ask_user","onceward:gates"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"2546a99e8c5fb61e70d765a204f24104","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}', 'completed', 2, 6, 1, 'e97a7dfe95e3623c', 'node-3', 0, NULL, NULL, false, NULL, 1, 0, 0, NULL, NULL, 9.983000018110033e-05, 0, 460, '2026-12-31 04:01:32.020328+00', NULL, '2026-12-31 04:01:32.183571+00', NULL, NULL, NULL, 1, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('3777a835-36f1-4610-93c3-2a4f5ed8895d', 'bob', 'workflow:3777a835-36f1-4610-93c3-2a4f5ed8895d', 'e71a94e7-c1b4-572f-9298-93f8f60ce9f7', 1, 'workflow', 'fulfil', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":null,"tool_calls":null,"seconds":null,"tokens":null,"spilled_bytes":67108864},"tools":["onceward:replay"],"model":"","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":null,"output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":true,"version":1,"needs":[],"meters":[],"holds_places":false}', 'waiting', 5, 7, 1, '98b6c2416cf78ed6', 'node-3', 0, NULL, NULL, false, NULL, 0, 0, 1, NULL, NULL, 0.00022011999999449472, 0, 373, '2026-12-31 04:01:32.043203+00', NULL, NULL, 0, 0, 0, 0, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('75441502-b186-50b9-8ba8-a6f6594c56f3', 'bob', 'paying', 'f2830670-f71e-56d1-9666-69967c02df40', 2, 'turn', 'paying', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{"message_id":"a730bed4-c5ac-4253-ace2-af45a5eb94d7:user"},"needs":["retry","gates"],"budgets":[],"lineage":{"origin":"a730bed4-c5ac-4253-ace2-af45a5eb94d7","epochs":1}}', '{"limits":{"steps":null,"tool_calls":null,"seconds":null,"tokens":null,"spilled_bytes":null},"tools":["onceward:retry","onceward:gates","onceward:unfrozen"],"model":"","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":null,"output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}', 'queued', 0, 6, 0, NULL, NULL, 0, NULL, '2026-12-31 04:01:35.175638+00', false, NULL, 0, 0, 0, NULL, NULL, 0, 0, 751, '2026-12-31 04:01:33.175638+00', NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('a730bed4-c5ac-4253-ace2-af45a5eb94d7', 'bob', 'paying', 'f2830670-f71e-56d1-9666-69967c02df40', 1, 'turn', 'paying', NULL, '{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","pay","refund","export","ask_user","onceward:gates"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"2546a99e8c5fb61e70d765a204f24104","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[{"kind":"budget","name":"monthly","key":null,"limit":1000000,"unit":"tokens","per":"month"}],"holds_places":false}', 'completed', 4, 12, 1, '897aebd891d2db1c', 'node-3', 0, NULL, NULL, false, NULL, 2, 0, 1, NULL, NULL, 0.0005596179998974549, 0, 0, '2026-12-31 04:01:32.00835+00', NULL, '2026-12-31 04:01:32.111961+00', NULL, NULL, NULL, 2, 0, NULL);
INSERT INTO public.onceward_runs VALUES ('03ad9ba4-9aa1-5f4f-a9ee-80630444c08f', 'bob', 'failing', '0a67d043-fccc-5c4a-9571-9ea7eb864f70', 2, 'turn', 'paying', NULL, '{"metadata":{},"limits":{"steps":5,"tool_calls":null,"seconds":null,"tokens":null,"spilled_bytes":null},"trace":{},"priority":"normal","details":{},"needs":["retry","gates"],"budgets":[],"lineage":{"origin":"5a6d4dea-d726-4e38-8161-941d6c61d987","epochs":1}}', '{"limits":{"steps":null,"tool_calls":null,"seconds":null,"tokens":null,"spilled_bytes":null},"tools":["onceward:retry","onceward:gates","onceward:unfrozen"],"model":"","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":null,"output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}', 'queued', 0, 6, 0, NULL, NULL, 0, NULL, '2026-12-31 04:01:35.197523+00', false, NULL, 0, 0, 0, NULL, NULL, 0, 0, 751, '2026-12-31 04:01:33.197523+00', NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.onceward_schedules VALUES ('bob', 'leap', NULL, '{"cron":"0 8 29 2 *","timezone":"UTC","agent":"paying","text":"go","session":null,"workflow":null,"arguments":null,"metadata":{},"limits":null,"priority":"normal"}', false, 1835424000, '2028-02-29 08:00:00+00', '[]', '[]', '2026-12-31 04:01:32.048707+00');
INSERT INTO public.onceward_script_programs VALUES ('478d8885-598b-4728-aab3-d16e38548882', '068b2ccd-7bc1-45a3-aa05-da9ba5c2ec9e', '{"name":"script","language":"python","source":"def main(ctx, inputs):\n    ctx.call(''pay'')\n    ctx.checkpoint(''paid'', 1)\n    return 7\n","entry":"main","inputs":{},"target":"till","permissions":["pay"],"restart":"checkpoint","limits":null}');
INSERT INTO public.onceward_sessions VALUES ('f60e2749-86ff-561e-8720-153d4e710ae7', 'alice', 'refunder', 1, 1);
INSERT INTO public.onceward_sessions VALUES ('91a7a11f-783b-5999-b083-67418b07121b', 'alice', 'mailer', 1, 1);
INSERT INTO public.onceward_sessions VALUES ('4423b150-f92a-52f3-ae09-6db4516cf94f', 'alice', 'script:478d8885-598b-4728-aab3-d16e38548882', 1, 2);
INSERT INTO public.onceward_sessions VALUES ('dcd133fa-aa8e-5eb5-8cf1-5978134b3325', 'alice', 'assignment:66d8c968-7bbe-5ef2-b98c-7e1cc2b87873', 1, 2);
INSERT INTO public.onceward_sessions VALUES ('61e405b3-3f12-57ed-81fb-b55ef8b9e6ef', 'alice', 'delegate:94fbe299-4750-5847-b098-36f7df7b8cb7', 1, 2);
INSERT INTO public.onceward_sessions VALUES ('d0f00e3e-b2ff-5da3-9d53-a7d224f5f59c', 'alice', 'lead', 1, 2);
INSERT INTO public.onceward_sessions VALUES ('ec113dea-b7b4-5983-a4f0-4dc84599573b', 'alice', 'planner', 2, 2);
INSERT INTO public.onceward_sessions VALUES ('ddb6e928-af76-5c37-8b29-4d1acc6a97c9', 'alice', 'chat', 3, 3);
INSERT INTO public.onceward_sessions VALUES ('8f4cc89b-108e-5321-b125-840bc55e4e02', 'bob', 'editing', 1, 1);
INSERT INTO public.onceward_sessions VALUES ('d81e4ddb-aa6e-528b-8259-637810e8da4f', 'bob', 'exporting', 1, 1);
INSERT INTO public.onceward_sessions VALUES ('c6375fe5-ab59-52b6-989a-ce3ef05ca7de', 'bob', 'asking', 1, 1);
INSERT INTO public.onceward_sessions VALUES ('7f854a79-e312-5932-b90c-44ab8bac9d11', 'bob', 'pydantic-ai', 1, 1);
INSERT INTO public.onceward_sessions VALUES ('a8a2aee4-c431-514a-84fb-f493034cd3d4', 'bob', 'openai-agents', 1, 1);
INSERT INTO public.onceward_sessions VALUES ('aa5fccf1-7747-5f6e-8fd3-b2ccbbebbad7', 'bob', 'langchain', 1, 1);
INSERT INTO public.onceward_sessions VALUES ('7111916b-0947-5f4e-92b3-01959115e3ee', 'bob', 'second', 1, 1);
INSERT INTO public.onceward_sessions VALUES ('a4c837b8-3559-5c5e-aa10-37c2942baf85', 'bob', 'later', 0, 1);
INSERT INTO public.onceward_sessions VALUES ('e71a94e7-c1b4-572f-9298-93f8f60ce9f7', 'bob', 'workflow:3777a835-36f1-4610-93c3-2a4f5ed8895d', 1, 1);
INSERT INTO public.onceward_sessions VALUES ('ab6420cd-7c7a-5fa1-8030-980cd6b7c96c', 'bob', 'gated', 1, 2);
INSERT INTO public.onceward_sessions VALUES ('eeb7d842-a8b2-5549-8414-53a58efbc69a', 'bob', 'forked', 1, 2);
INSERT INTO public.onceward_sessions VALUES ('f2830670-f71e-56d1-9666-69967c02df40', 'bob', 'paying', 2, 2);
INSERT INTO public.onceward_sessions VALUES ('0a67d043-fccc-5c4a-9571-9ea7eb864f70', 'bob', 'failing', 2, 2);
INSERT INTO public.onceward_spend VALUES ('0e09df33-c840-4c8f-a9f6-f4c78041e44e', 'd5685a0ac91cdeb5771587954a353e7a', 'monthly', NULL, '2026-12-01 00:00:00+00', '2027-01-01 00:00:00+00', 3, 3, 0, 0, 'tokens', 1000000);
INSERT INTO public.onceward_ticket_changes VALUES ('3a28af94-1bcf-508a-a280-7cc96a6e8c11', 1, '717fc467-ee4e-54a2-82ef-ee1ab1e06354', '{"revision":1,"at":"2026-12-31T04:01:30.563305Z","action":"create","status":"draft","principal":"user","by":null,"reason":null,"run_id":null}');
INSERT INTO public.onceward_ticket_changes VALUES ('3a28af94-1bcf-508a-a280-7cc96a6e8c11', 2, '717fc467-ee4e-54a2-82ef-ee1ab1e06354', '{"revision":2,"at":"2026-12-31T04:01:30.563305Z","action":"ready","status":"ready","principal":"user","by":null,"reason":null,"run_id":null}');
INSERT INTO public.onceward_ticket_changes VALUES ('3a28af94-1bcf-508a-a280-7cc96a6e8c11', 3, '717fc467-ee4e-54a2-82ef-ee1ab1e06354', '{"revision":3,"at":"2026-12-31T04:01:30.563305Z","action":"start","status":"active","principal":"user","by":null,"reason":null,"run_id":"66d8c968-7bbe-5ef2-b98c-7e1cc2b87873"}');
INSERT INTO public.onceward_ticket_changes VALUES ('3a28af94-1bcf-508a-a280-7cc96a6e8c11', 4, '717fc467-ee4e-54a2-82ef-ee1ab1e06354', '{"revision":4,"at":"2026-12-31T04:01:30.987798Z","action":"admit","status":"active","principal":"runtime","by":null,"reason":null,"run_id":"66d8c968-7bbe-5ef2-b98c-7e1cc2b87873"}');
INSERT INTO public.onceward_ticket_changes VALUES ('3a28af94-1bcf-508a-a280-7cc96a6e8c11', 5, '717fc467-ee4e-54a2-82ef-ee1ab1e06354', '{"revision":5,"at":"2026-12-31T04:01:31.026323Z","action":"run","status":"active","principal":"runtime","by":null,"reason":null,"run_id":"66d8c968-7bbe-5ef2-b98c-7e1cc2b87873"}');
INSERT INTO public.onceward_ticket_changes VALUES ('3a28af94-1bcf-508a-a280-7cc96a6e8c11', 6, '717fc467-ee4e-54a2-82ef-ee1ab1e06354', '{"revision":6,"at":"2026-12-31T04:01:31.115426Z","action":"submit","status":"active","principal":"worker","by":null,"reason":null,"run_id":"66d8c968-7bbe-5ef2-b98c-7e1cc2b87873"}');
INSERT INTO public.onceward_ticket_changes VALUES ('3a28af94-1bcf-508a-a280-7cc96a6e8c11', 7, '717fc467-ee4e-54a2-82ef-ee1ab1e06354', '{"revision":7,"at":"2026-12-31T04:01:31.158697Z","action":"end","status":"submitted","principal":"runtime","by":null,"reason":null,"run_id":"66d8c968-7bbe-5ef2-b98c-7e1cc2b87873"}');
INSERT INTO public.onceward_tickets VALUES ('3a28af94-1bcf-508a-a280-7cc96a6e8c11', 'alice', '717fc467-ee4e-54a2-82ef-ee1ab1e06354', 1, 'submitted', '{"parent_id":null,"depends_on":[]}', '{"id":"3a28af94-1bcf-508a-a280-7cc96a6e8c11","session":"board","number":1,"kind":"work","parent_id":null,"depends_on":[],"contract":{"title":"Pay","objective":"It is paid.","constraints":[],"acceptance_criteria":[],"user_must_accept":false,"tools":[]},"status":"submitted","revision":7,"created_by":"user","closed_by":null,"reason":null,"assignment":{"run_id":"66d8c968-7bbe-5ef2-b98c-7e1cc2b87873","parent_id":null,"agent":"worker","workspace":null,"status":"ended","dispatch_key":"4a2e82edd77072d7efeb099627a6e8cb","spec_hash":"e2055a8761d6bcebcadfbf01020ccd8dfea7aeb04e8972c14ff759f9eb551e48","plan":{"revision":0,"sha256":null,"steps":[]},"questions":[],"submission":{"id":"97856220-d250-58b0-bc0b-46d7d993f04f","summary":"Paid.","evidence":["A receipt."],"artifacts":[]}},"submission":{"id":"97856220-d250-58b0-bc0b-46d7d993f04f","summary":"Paid.","evidence":["A receipt."],"artifacts":[]},"question":null}');
INSERT INTO public.onceward_timers VALUES ('0c684e47-2b78-49ba-bd4a-677ae8e0b599', '2126-01-01 00:00:00+00', true, 138);
INSERT INTO public.onceward_tool_sets VALUES ('579da3ef3951c6fea35a30afbe36ddce', '[{"name":"read_work_plan","description":"Read your own plan of steps for this ticket.","parameters":{"additionalProperties":false,"properties":{},"title":"Nothing","type":"object"}},{"name":"update_work_plan","description":"Replace your own plan of steps for this ticket. It gives each step''s id.","parameters":{"$defs":{"StepUpdate":{"additionalProperties":false,"properties":{"id":{"anyOf":[{"type":"string"},{"type":"null"}],"default":null,"description":"Give a step''s id to keep it. Omit it for a new one.","title":"Id"},"title":{"maxLength":256,"title":"Title","type":"string"},"status":{"default":"pending","enum":["pending","in_progress","blocked","completed"],"title":"Status","type":"string"}},"required":["title"],"title":"StepUpdate","type":"object"}},"additionalProperties":false,"properties":{"steps":{"description":"The whole plan, in order.","items":{"$ref":"#/$defs/StepUpdate"},"title":"Steps","type":"array"}},"required":["steps"],"title":"PlanUpdate","type":"object"}},{"name":"ask_question","description":"Ask your supervisor, and wait. The answer informs you; it approves nothing.","parameters":{"$defs":{"PlanUpdate":{"additionalProperties":false,"properties":{"steps":{"description":"The whole plan, in order.","items":{"$ref":"#/$defs/StepUpdate"},"title":"Steps","type":"array"}},"required":["steps"],"title":"PlanUpdate","type":"object"},"StepUpdate":{"additionalProperties":false,"properties":{"id":{"anyOf":[{"type":"string"},{"type":"null"}],"default":null,"description":"Give a step''s id to keep it. Omit it for a new one.","title":"Id"},"title":{"maxLength":256,"title":"Title","type":"string"},"status":{"default":"pending","enum":["pending","in_progress","blocked","completed"],"title":"Status","type":"string"}},"required":["title"],"title":"StepUpdate","type":"object"}},"additionalProperties":false,"properties":{"question":{"maxLength":8192,"title":"Question","type":"string"},"plan":{"anyOf":[{"$ref":"#/$defs/PlanUpdate"},{"type":"null"}],"default":null,"description":"An update to commit with the question."}},"required":["question"],"title":"Ask","type":"object"}},{"name":"submit_work","description":"Hand in the finished work for review, with evidence. This ends your turn.","parameters":{"additionalProperties":false,"properties":{"summary":{"maxLength":8192,"title":"Summary","type":"string"},"evidence":{"description":"What shows that each criterion is met.","items":{"maxLength":8192,"type":"string"},"maxItems":50,"minItems":1,"title":"Evidence","type":"array"},"artifacts":{"default":[],"description":"Ids of results that you stored.","items":{"type":"string"},"maxItems":50,"title":"Artifacts","type":"array"}},"required":["summary","evidence"],"title":"Submit","type":"object"}}]');
INSERT INTO public.onceward_tool_sets VALUES ('80016f28e30c7a33bc26bb9ed518d09d', '[{"name":"report","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"pay","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"refund","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"email","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"propose_plan","description":"Propose a plan for a person to approve. This ends your turn, and replaces any earlier proposal. Nothing in the plan is done until it is approved.","parameters":{"additionalProperties":false,"properties":{"title":{"description":"What the plan achieves, in one line.","maxLength":200,"title":"Title","type":"string"},"steps":{"description":"What is to be done, in order.","items":{"maxLength":2000,"type":"string"},"maxItems":100,"minItems":1,"title":"Steps","type":"array"}},"required":["title","steps"],"title":"Outline","type":"object"}}]');
INSERT INTO public.onceward_tool_sets VALUES ('e3bea60132f65295dcdcd775a08eb23c', '[{"name":"payer","description":"Hand a task to the agent ''payer'', and get its answer.","parameters":{"additionalProperties":false,"properties":{"task":{"description":"The whole task, with all that it needs. The agent sees nothing else.","pattern":"\\S","title":"Task","type":"string"}},"required":["task"],"title":"Task","type":"object"}}]');
INSERT INTO public.onceward_tool_sets VALUES ('a12bc2f5c56039a6341c94230d63f253', '[{"name":"report","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"pay","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"refund","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"email","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}}]');
INSERT INTO public.onceward_tool_sets VALUES ('20a4fc005567f8e31ba860d6e651f952', '[{"name":"read_artifact","description":"Read part of a result that was too large to show. Binary data comes as base64.\n\nArgs:\n    artifact_id: The id that the result''s receipt gives.\n    offset: The first byte to read.\n    length: How many bytes to read, at most 16384. By default, as many as possible.","parameters":{"additionalProperties":false,"properties":{"artifact_id":{"type":"string","description":"The id that the result''s receipt gives."},"offset":{"default":0,"type":"integer","description":"The first byte to read."},"length":{"anyOf":[{"type":"integer"},{"type":"null"}],"default":null,"description":"How many bytes to read, at most 16384. By default, as many as possible."}},"required":["artifact_id"],"type":"object"}},{"name":"report","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"pay","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"refund","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"email","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}}]');
INSERT INTO public.onceward_tool_sets VALUES ('2546a99e8c5fb61e70d765a204f24104', '[{"name":"pay","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"refund","description":"","parameters":{"additionalProperties":false,"properties":{"cents":{"type":"integer"}},"required":["cents"],"type":"object"}},{"name":"export","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"ask_user","description":"Ask the user a question, and wait for the answer. Ask only what you cannot find out.\n\nArgs:\n    question: One question, which makes sense by itself.\n    choices: The only answers that may be given. Leave it out to allow any answer.\n    expires_in: Seconds after which to stop waiting. Leave it out unless the answer is urgent.","parameters":{"additionalProperties":false,"properties":{"question":{"pattern":"\\S","type":"string","description":"One question, which makes sense by itself."},"choices":{"anyOf":[{"items":{"pattern":"\\S","type":"string"},"maxItems":100,"type":"array"},{"type":"null"}],"default":null,"description":"The only answers that may be given. Leave it out to allow any answer."},"expires_in":{"anyOf":[{"exclusiveMinimum":0,"maximum":315360000,"type":"number"},{"type":"null"}],"default":null,"description":"Seconds after which to stop waiting. Leave it out unless the answer is urgent."}},"required":["question"],"type":"object"}}]');
INSERT INTO public.onceward_waits VALUES ('8677871a-7a7a-4651-9155-25c195a4b605', 'w7', 'approval', '{"tool":"refund","arguments":{}}', NULL, '2026-12-31 04:01:31.330597+00', NULL);
INSERT INTO public.onceward_waits VALUES ('8797af74-d72b-4e5e-b938-1ff21d915432', 'w8', 'job', '{"tool":"export","arguments":{},"effect_key":"55a7bfbb-3d20-56dc-bcfe-af34daeede8d"}', NULL, '2026-12-31 04:01:32.15555+00', '2035-12-29 04:01:32.15555+00');
INSERT INTO public.onceward_waits VALUES ('339898ca-e872-49ef-abc9-c65afe1c7b9b', 'w7', 'question', '{"question":"Which?","choices":["this","that"]}', NULL, '2026-12-31 04:01:32.166836+00', NULL);
INSERT INTO public.onceward_waits VALUES ('cf7ddd45-f10a-404b-b07a-3d879e81164f', 'w7', 'approval', '{"tool":"wire","arguments":{}}', NULL, '2026-12-31 04:01:32.338508+00', NULL);
INSERT INTO public.onceward_waits VALUES ('9e2a5885-934e-4327-be55-1ac7c406f093', 'w7', 'approval', '{"tool":"wire","arguments":{}}', NULL, '2026-12-31 04:01:32.636424+00', NULL);
INSERT INTO public.onceward_waits VALUES ('ee9c662c-ec3c-4660-9aee-154b85dd5cf7', 'w7', 'approval', '{"tool":"wire","arguments":{}}', NULL, '2026-12-31 04:01:32.827309+00', NULL);
INSERT INTO public.onceward_waits VALUES ('38ead197-6ff2-4b66-84ca-85778ea60568', 'w4', 'gate', '{"gate":"slow","gate_kind":"rate"}', NULL, '2026-12-31 04:01:32.867957+00', NULL);
INSERT INTO public.onceward_waits VALUES ('3777a835-36f1-4610-93c3-2a4f5ed8895d', 'w7', 'event', '{"name":"shipped"}', NULL, '2026-12-31 04:01:32.966153+00', NULL);
INSERT INTO public.onceward_waits VALUES ('4cc14df0-fa74-4d67-b78c-1b4dc4986cd6', 'w7', 'approval', '{"tool":"refund","arguments":{"cents":900}}', '{"id":"w7","outcome":"edited","value":{"cents":450},"by":null,"reason":null}', '2026-12-31 04:01:32.136374+00', '2026-12-31 04:01:33.218837+00');
ALTER TABLE ONLY public.onceward_admissions
    ADD CONSTRAINT onceward_admissions_pk PRIMARY KEY (run_id, effect, attempt);
ALTER TABLE ONLY public.onceward_alembic_version
    ADD CONSTRAINT onceward_alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.onceward_areas
    ADD CONSTRAINT onceward_areas_pk PRIMARY KEY (run_id, location);
ALTER TABLE ONLY public.onceward_artifacts
    ADD CONSTRAINT onceward_artifacts_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.onceward_chores
    ADD CONSTRAINT onceward_chores_pk PRIMARY KEY (run_id, chore, ref);
ALTER TABLE ONLY public.onceward_chunks
    ADD CONSTRAINT onceward_chunks_pk PRIMARY KEY (artifact_id, number);
ALTER TABLE ONLY public.onceward_commands
    ADD CONSTRAINT onceward_commands_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.onceward_cooldowns
    ADD CONSTRAINT onceward_cooldowns_pk PRIMARY KEY (model);
ALTER TABLE ONLY public.onceward_delegate_packages
    ADD CONSTRAINT onceward_delegate_packages_pk PRIMARY KEY (run_id);
ALTER TABLE ONLY public.onceward_delegate_verdicts
    ADD CONSTRAINT onceward_delegate_verdicts_pk PRIMARY KEY (run_id);
ALTER TABLE ONLY public.onceward_delegates
    ADD CONSTRAINT onceward_delegates_pk PRIMARY KEY (run_id);
ALTER TABLE ONLY public.onceward_early_stops
    ADD CONSTRAINT onceward_early_stops_pk PRIMARY KEY (run_id, owner);
ALTER TABLE ONLY public.onceward_events
    ADD CONSTRAINT onceward_events_pk PRIMARY KEY (run_id, seq);
ALTER TABLE ONLY public.onceward_gate_passes
    ADD CONSTRAINT onceward_gate_passes_pk PRIMARY KEY (holder, attempt, gate_id);
ALTER TABLE ONLY public.onceward_gate_queue
    ADD CONSTRAINT onceward_gate_queue_pk PRIMARY KEY (run_id, effect, gate_id);
ALTER TABLE ONLY public.onceward_gates
    ADD CONSTRAINT onceward_gates_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.onceward_kept_events
    ADD CONSTRAINT onceward_kept_events_pk PRIMARY KEY (session_id, number);
ALTER TABLE ONLY public.onceward_notes
    ADD CONSTRAINT onceward_notes_pk PRIMARY KEY (run_id, kind, subject, effect, attempt);
ALTER TABLE ONLY public.onceward_plan_revisions
    ADD CONSTRAINT onceward_plan_revisions_pk PRIMARY KEY (plan_id, revision);
ALTER TABLE ONLY public.onceward_plans
    ADD CONSTRAINT onceward_plans_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.onceward_refusals
    ADD CONSTRAINT onceward_refusals_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.onceward_run_tool_sets
    ADD CONSTRAINT onceward_run_tool_sets_pk PRIMARY KEY (run_id, digest);
ALTER TABLE ONLY public.onceward_runs
    ADD CONSTRAINT onceward_runs_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.onceward_runs
    ADD CONSTRAINT onceward_runs_session_id_position_uq UNIQUE (session_id, "position");
ALTER TABLE ONLY public.onceward_schedules
    ADD CONSTRAINT onceward_schedules_pk PRIMARY KEY (owner, name);
ALTER TABLE ONLY public.onceward_script_programs
    ADD CONSTRAINT onceward_script_programs_pk PRIMARY KEY (script_id);
ALTER TABLE ONLY public.onceward_script_targets
    ADD CONSTRAINT onceward_script_targets_pk PRIMARY KEY (run_id);
ALTER TABLE ONLY public.onceward_sessions
    ADD CONSTRAINT onceward_sessions_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.onceward_spend
    ADD CONSTRAINT onceward_spend_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.onceward_ticket_changes
    ADD CONSTRAINT onceward_ticket_changes_pk PRIMARY KEY (ticket_id, revision);
ALTER TABLE ONLY public.onceward_tickets
    ADD CONSTRAINT onceward_tickets_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.onceward_tickets
    ADD CONSTRAINT onceward_tickets_session_id_number_uq UNIQUE (session_id, number);
ALTER TABLE ONLY public.onceward_timers
    ADD CONSTRAINT onceward_timers_pk PRIMARY KEY (run_id);
ALTER TABLE ONLY public.onceward_tool_sets
    ADD CONSTRAINT onceward_tool_sets_pk PRIMARY KEY (digest);
ALTER TABLE ONLY public.onceward_waits
    ADD CONSTRAINT onceward_waits_pk PRIMARY KEY (run_id, id);
ALTER TABLE ONLY public.onceward_workers
    ADD CONSTRAINT onceward_workers_pk PRIMARY KEY (name);
CREATE INDEX onceward_admissions_keys ON public.onceward_admissions USING btree (effect_key) WHERE (effect_key IS NOT NULL);
CREATE INDEX onceward_areas_discarded ON public.onceward_areas USING btree (owner_hash) WHERE discarded;
CREATE INDEX onceward_artifacts_run_id_ix ON public.onceward_artifacts USING btree (run_id);
CREATE INDEX onceward_chores_wake_at_ix ON public.onceward_chores USING btree (wake_at);
CREATE INDEX onceward_commands_loose ON public.onceward_commands USING btree (owner) WHERE ((owner IS NOT NULL) AND ((session_id IS NULL) OR (run_id IS NULL)));
CREATE INDEX onceward_commands_session_id_run_id_ix ON public.onceward_commands USING btree (session_id, run_id);
CREATE INDEX onceward_delegates_session_id_ix ON public.onceward_delegates USING btree (session_id);
CREATE INDEX onceward_early_stops_created_at_ix ON public.onceward_early_stops USING btree (created_at);
CREATE INDEX onceward_gate_passes_gate_id_until_ix ON public.onceward_gate_passes USING btree (gate_id, until);
CREATE INDEX onceward_gate_queue_called ON public.onceward_gate_queue USING btree (gate_id, turn_until) WHERE (turn_until IS NOT NULL);
CREATE INDEX onceward_gate_queue_gate_id_party_round_ix ON public.onceward_gate_queue USING btree (gate_id, party, round);
CREATE INDEX onceward_gate_queue_order ON public.onceward_gate_queue USING btree (gate_id, round, since) WHERE (turn_until IS NULL);
CREATE INDEX onceward_gates_due ON public.onceward_gates USING btree (check_at) WHERE (check_at IS NOT NULL);
CREATE INDEX onceward_gates_paced ON public.onceward_gates USING btree (paced_until) WHERE (paced_until IS NOT NULL);
CREATE INDEX onceward_kept_events_run_id_name_number_ix ON public.onceward_kept_events USING btree (run_id, name, number);
CREATE INDEX onceward_notes_late ON public.onceward_notes USING btree (at) WHERE (kind = 'late_result'::text);
CREATE UNIQUE INDEX onceward_plan_revisions_made ON public.onceward_plan_revisions USING btree (made) WHERE (made IS NOT NULL);
CREATE INDEX onceward_plan_revisions_session_id_ix ON public.onceward_plan_revisions USING btree (session_id);
CREATE INDEX onceward_plans_owner_ix ON public.onceward_plans USING btree (owner);
CREATE INDEX onceward_plans_pending ON public.onceward_plans USING btree (pending_since) WHERE (pending_since IS NOT NULL);
CREATE INDEX onceward_plans_session_id_ix ON public.onceward_plans USING btree (session_id);
CREATE INDEX onceward_refusals_at_ix ON public.onceward_refusals USING btree (at);
CREATE INDEX onceward_refusals_owner_ix ON public.onceward_refusals USING btree (owner);
CREATE INDEX onceward_runs_children ON public.onceward_runs USING btree (parent_id) WHERE (parent_id IS NOT NULL);
CREATE INDEX onceward_runs_created_at_ix ON public.onceward_runs USING btree (created_at);
CREATE INDEX onceward_runs_cut_short ON public.onceward_runs USING btree (status, created_at) WHERE (status = ANY (ARRAY['failed'::text, 'cancelled'::text]));
CREATE INDEX onceward_runs_due ON public.onceward_runs USING btree (agent, status, wake_at) WHERE (wake_at IS NOT NULL);
CREATE INDEX onceward_runs_failed ON public.onceward_runs USING btree (ended_at, id) WHERE (status = 'failed'::text);
CREATE INDEX onceward_runs_held ON public.onceward_runs USING btree (created_at, id) WHERE (status = 'reconciling'::text);
CREATE INDEX onceward_runs_leased ON public.onceward_runs USING btree (lease_until) WHERE (lease_until IS NOT NULL);
CREATE INDEX onceward_runs_line ON public.onceward_runs USING btree (agent, priority, owner, created_at) WHERE ((wake_at IS NOT NULL) AND (lease_until IS NULL) AND (status <> 'reconciling'::text));
CREATE INDEX onceward_runs_open ON public.onceward_runs USING btree (status, owner, parked) WHERE (ended_at IS NULL);
CREATE INDEX onceward_runs_owner_created_at_ix ON public.onceward_runs USING btree (owner, created_at);
CREATE INDEX onceward_runs_parked ON public.onceward_runs USING btree (owner, created_at) WHERE parked;
CREATE INDEX onceward_runs_parked_children ON public.onceward_runs USING btree (owner, created_at) WHERE (parked AND (parent_id IS NOT NULL));
CREATE INDEX onceward_runs_parked_priority ON public.onceward_runs USING btree (owner, priority, created_at) WHERE parked;
CREATE INDEX onceward_schedules_due ON public.onceward_schedules USING btree (due_at) WHERE active;
CREATE INDEX onceward_script_programs_run_id_ix ON public.onceward_script_programs USING btree (run_id);
CREATE UNIQUE INDEX onceward_script_targets_held ON public.onceward_script_targets USING btree (target) WHERE held;
CREATE INDEX onceward_script_targets_target_created_at_ix ON public.onceward_script_targets USING btree (target, created_at);
CREATE INDEX onceward_spend_budget_key_ends_at_ix ON public.onceward_spend USING btree (budget, key, ends_at);
CREATE INDEX onceward_spend_ends_at_ix ON public.onceward_spend USING btree (ends_at);
CREATE INDEX onceward_spend_gate_id_ends_at_ix ON public.onceward_spend USING btree (gate_id, ends_at);
CREATE INDEX onceward_ticket_changes_session_id_ix ON public.onceward_ticket_changes USING btree (session_id);
CREATE INDEX onceward_tickets_owner_ix ON public.onceward_tickets USING btree (owner);
CREATE INDEX onceward_timers_due ON public.onceward_timers USING btree (due_at) WHERE pending;
CREATE INDEX onceward_waits_due ON public.onceward_waits USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX onceward_waits_unanswered ON public.onceward_waits USING btree (kind, created_at, run_id, id) WHERE (answer IS NULL);
ALTER TABLE ONLY public.onceward_gate_queue
    ADD CONSTRAINT onceward_gate_queue_run_id_fk FOREIGN KEY (run_id) REFERENCES public.onceward_runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.onceward_kept_events
    ADD CONSTRAINT onceward_kept_events_run_id_fk FOREIGN KEY (run_id) REFERENCES public.onceward_runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.onceward_notes
    ADD CONSTRAINT onceward_notes_run_id_fk FOREIGN KEY (run_id) REFERENCES public.onceward_runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.onceward_run_tool_sets
    ADD CONSTRAINT onceward_run_tool_sets_run_id_fk FOREIGN KEY (run_id) REFERENCES public.onceward_runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.onceward_timers
    ADD CONSTRAINT onceward_timers_run_id_fk FOREIGN KEY (run_id) REFERENCES public.onceward_runs(id) ON DELETE CASCADE;

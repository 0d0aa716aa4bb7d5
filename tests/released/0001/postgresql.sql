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
    quiet_at timestamp with time zone NOT NULL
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
    wake_at timestamp with time zone NOT NULL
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
    CONSTRAINT onceward_runs_ended_ck CHECK (((ended_at IS NOT NULL) = (status = ANY (ARRAY['completed'::text, 'failed'::text, 'cancelled'::text]))))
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
    alive_until timestamp with time zone NOT NULL
);
INSERT INTO public.onceward_admissions VALUES ('357a02f0-8abb-4553-8002-ac163cf6a7ab', '1.0', 1, 'pay', 'reconcile', 1, 'node-2', '2026-12-25 16:05:13.930325+00', '2026-12-25 16:07:23.930325+00');
INSERT INTO public.onceward_admissions VALUES ('9060ae55-cbdf-595e-95a4-78a304f4fbcb', '1', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-25 16:05:14.145194+00', '2026-12-25 16:15:24.145194+00');
INSERT INTO public.onceward_admissions VALUES ('0464e01f-e39e-4a83-86d5-06a700d90e89', '1', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-25 16:05:14.276918+00', '2026-12-25 16:15:24.276918+00');
INSERT INTO public.onceward_admissions VALUES ('a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', '1', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-25 16:05:14.338649+00', '2026-12-25 16:15:24.338649+00');
INSERT INTO public.onceward_admissions VALUES ('53799432-d7d0-4a2f-a958-6fa1dce60a91', '1', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-25 16:05:14.396295+00', '2026-12-25 16:15:24.396295+00');
INSERT INTO public.onceward_admissions VALUES ('53799432-d7d0-4a2f-a958-6fa1dce60a91', '1.0', 1, 'email', 'reconcile', 1, 'node-2', '2026-12-25 16:05:14.402374+00', '2026-12-25 16:07:24.402374+00');
INSERT INTO public.onceward_admissions VALUES ('42e5b9ba-c513-4b83-943b-119ebfa9649d', '1', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-25 16:05:14.423517+00', '2026-12-25 16:15:24.423517+00');
INSERT INTO public.onceward_admissions VALUES ('a8ed63cb-cf38-46c8-9002-051ea9971043', '1', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-25 16:05:14.447311+00', '2026-12-25 16:15:24.447311+00');
INSERT INTO public.onceward_admissions VALUES ('a8ed63cb-cf38-46c8-9002-051ea9971043', '1.0', 1, 'report', 'read_only', 1, 'node-2', '2026-12-25 16:05:14.448466+00', '2026-12-25 16:07:24.448466+00');
INSERT INTO public.onceward_admissions VALUES ('a8ed63cb-cf38-46c8-9002-051ea9971043', '2', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-25 16:05:14.459627+00', '2026-12-25 16:15:24.459627+00');
INSERT INTO public.onceward_admissions VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', '1', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-25 16:05:14.520792+00', '2026-12-25 16:15:24.520792+00');
INSERT INTO public.onceward_admissions VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', '1.0', 1, 'pay', 'reconcile', 1, 'node-2', '2026-12-25 16:05:14.52496+00', '2026-12-25 16:07:24.52496+00');
INSERT INTO public.onceward_admissions VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', '2', 1, 'scripted:scripted', 'retry', 1, 'node-2', '2026-12-25 16:05:14.526787+00', '2026-12-25 16:15:24.526787+00');
INSERT INTO public.onceward_admissions VALUES ('a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', '2', 1, 'scripted:scripted', 'retry', 2, 'node-2', '2026-12-25 16:05:14.646936+00', '2026-12-25 16:15:24.646936+00');
INSERT INTO public.onceward_alembic_version VALUES ('0001');
INSERT INTO public.onceward_areas VALUES ('357a02f0-8abb-4553-8002-ac163cf6a7ab', 'file:///artifacts', '1f283b0e-0257-50b4-90da-e1eb66753e64', 0, '2026-12-25 16:20:09.877473+00', false);
INSERT INTO public.onceward_areas VALUES ('a8ed63cb-cf38-46c8-9002-051ea9971043', 'file:///artifacts', '1f283b0e-0257-50b4-90da-e1eb66753e64', 0, '2026-12-25 16:20:09.932205+00', false);
INSERT INTO public.onceward_artifacts VALUES ('c100d652-70eb-5554-989b-ac78f0baab6a', 'a8ed63cb-cf38-46c8-9002-051ea9971043', 4, '0f4636c78f65d3639ece5a064b5ae753e3408614a14fb18ab4d7540d2c248543', 'image/png', 'receipt.png', NULL, 'null', NULL, NULL, '\x0f4636c78f65d3639ece5a064b5ae753e3408614a14fb18ab4d7540d2c248543', 'file:///artifacts', '2026-12-25 16:05:08.411119+00');
INSERT INTO public.onceward_artifacts VALUES ('6f976772-209a-5bf1-9ff8-a030117e31e5', '357a02f0-8abb-4553-8002-ac163cf6a7ab', 1, '7902699be42c8a8e46fbbb4501726517e86b22c56a189f7625a6da49081b2451', 'application/json', 'result', NULL, 'null', NULL, NULL, '\x7902699be42c8a8e46fbbb4501726517e86b22c56a189f7625a6da49081b2451', 'file:///artifacts', '2026-12-25 16:05:09.014192+00');
INSERT INTO public.onceward_artifacts VALUES ('4d6cfddd-c7ef-5595-949b-466a0c511cf2', 'a8ed63cb-cf38-46c8-9002-051ea9971043', 73100, '7fff74fa802f2807e73336f6c4a70b3de73f16cf5f94f9a48fff5067eda2e6ea', 'text/plain; charset=utf-8', NULL, 'report', '"call_2acf2b1f9fef0253_0"', 1, 0, '\x7fff74fa802f2807e73336f6c4a70b3de73f16cf5f94f9a48fff5067eda2e6ea', 'file:///artifacts', '2026-12-25 16:05:09.46634+00');
INSERT INTO public.onceward_artifacts VALUES ('2de5a89b-79e4-5d49-98c7-38ef341545d5', 'c4c06e2f-1508-4992-b907-eca1999f0a4e', 4, '0f4636c78f65d3639ece5a064b5ae753e3408614a14fb18ab4d7540d2c248543', 'image/png', 'receipt.png', NULL, 'null', NULL, NULL, '\x0f4636c78f65d3639ece5a064b5ae753e3408614a14fb18ab4d7540d2c248543', NULL, '2026-12-25 16:05:10.036115+00');
INSERT INTO public.onceward_chores VALUES ('c4c06e2f-1508-4992-b907-eca1999f0a4e', 'spill', '2de5a89b-79e4-5d49-98c7-38ef341545d5', '2026-12-25 16:05:10.040912+00', '2026-12-25 16:05:12.040912+00');
INSERT INTO public.onceward_chunks VALUES ('2de5a89b-79e4-5d49-98c7-38ef341545d5', 0, '\x89504e47');
INSERT INTO public.onceward_commands VALUES ('4f5cfb22df9e6f44de32083120d750aa281228010f6292255d56412fd214135e', '6d598d528aab021be6967c9c95b3e8d4f1d0b7d8059e935cc45bc347248f598d', 'turn', 'alice', 'first', 'ddb6e928-af76-5c37-8b29-4d1acc6a97c9', 'a8ed63cb-cf38-46c8-9002-051ea9971043', '{"key":"first","run_id":"a8ed63cb-cf38-46c8-9002-051ea9971043","status":"accepted","session":"chat"}', '2026-12-25 16:05:08.395128+00');
INSERT INTO public.onceward_commands VALUES ('6bee70ab88e0946c5907b1c0cc79c6a03edc34591f0c93cd22d85f5da68b9201', 'b92f71a50906c038256cab5a06debc1fe9aeb74e58e0215cc1b52b9f26be8a8d', 'turn', 'alice', 'refunder', 'f60e2749-86ff-561e-8720-153d4e710ae7', '42e5b9ba-c513-4b83-943b-119ebfa9649d', '{"key":"refunder","run_id":"42e5b9ba-c513-4b83-943b-119ebfa9649d","status":"accepted","session":"refunder"}', '2026-12-25 16:05:08.42417+00');
INSERT INTO public.onceward_commands VALUES ('4a8771c629b43344fe3dd4fd62691b1248036ef9be8afef42d28bca2a531b34e', 'cafaef532cbddd7535278a8d6b11f06df9b823a926b2ce0edc58d2bac1a59780', 'turn', 'alice', 'mailer', '91a7a11f-783b-5999-b083-67418b07121b', '53799432-d7d0-4a2f-a958-6fa1dce60a91', '{"key":"mailer","run_id":"53799432-d7d0-4a2f-a958-6fa1dce60a91","status":"accepted","session":"mailer"}', '2026-12-25 16:05:08.426629+00');
INSERT INTO public.onceward_commands VALUES ('98d0c7ae9b4aea7d3f9f01ffa894145f028798a9902567dda3cf307ae137e40e', 'ec35895a055f2fa22c9454ba74c73d409fe10c09636d9ca9b068bb3d738a70fa', 'turn', 'alice', 'lead', 'd0f00e3e-b2ff-5da3-9d53-a7d224f5f59c', 'a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', '{"key":"lead","run_id":"a7dd4269-b3f9-4c1d-b917-a3af6f504c3f","status":"accepted","session":"lead"}', '2026-12-25 16:05:08.428248+00');
INSERT INTO public.onceward_commands VALUES ('d640e26d7b4f18967cac2973431a211ed9797135bc25393c30d9c13a8564ced9', 'defcb82b3dcff355c4eaf7afc5a2bcc00bda8170914561f08c875876993659ea', 'turn', 'alice', 'planner', 'ec113dea-b7b4-5983-a4f0-4dc84599573b', '0464e01f-e39e-4a83-86d5-06a700d90e89', '{"key":"planner","run_id":"0464e01f-e39e-4a83-86d5-06a700d90e89","status":"accepted","session":"planner"}', '2026-12-25 16:05:08.431163+00');
INSERT INTO public.onceward_commands VALUES ('9809667d081900361e52be15553838c9df30a086cb8860fbaffb32d1c339d40b', 'b2cb956e9932c9dc5bb5d9f61c9ccc1c4c01dc7e69394d50ac40de7ecdc01e22', 'tickets', 'alice', 'ticket', '717fc467-ee4e-54a2-82ef-ee1ab1e06354', NULL, '{"key":"ticket","session":"board","ids":{"w":"3e7d1dea-b68d-541e-bce4-ddeb93c93897"},"runs":{"w":"9060ae55-cbdf-595e-95a4-78a304f4fbcb"},"tickets":[{"id":"3e7d1dea-b68d-541e-bce4-ddeb93c93897","session":"board","number":1,"kind":"work","parent_id":null,"depends_on":[],"contract":{"title":"Pay","objective":"It is paid.","constraints":[],"acceptance_criteria":[],"user_must_accept":false,"tools":[]},"status":"active","revision":3,"created_by":"user","closed_by":null,"reason":null,"assignment":{"run_id":"9060ae55-cbdf-595e-95a4-78a304f4fbcb","parent_id":null,"agent":"worker","workspace":null,"status":"pending","dispatch_key":"4793be833577610c6320faa33bb8bc07","spec_hash":"e360e443d4c4ea12569ad705e1d3411639356e05f012bf66bcc02f57205d4a9e","plan":{"revision":0,"sha256":null,"steps":[]},"questions":[],"submission":null},"submission":null,"question":null}]}', '2026-12-25 16:05:08.434033+00');
INSERT INTO public.onceward_commands VALUES ('2f35ff1a3ca1d96c194cdff54da4c3392d48f2a26b362c64ef735389eaaf1492', '2c1e3211a481dfb13ec8d98bef4a888835a15eae44d7dea1cd56b4d50a0954d0', 'script.start', 'alice', 'script', '94cf3153-11f2-553c-a4a2-fd316b277972', '357a02f0-8abb-4553-8002-ac163cf6a7ab', '{"key":"script","run_id":"357a02f0-8abb-4553-8002-ac163cf6a7ab","status":"accepted","script_id":"9aec8f89-9c34-4112-80af-6bbdd19e79dd","hash":"d9a1a25c18505ae336370d05f6a7040c16f413df125d73b5d8d6aa46633f5e3f","revision":1,"action":0}', '2026-12-25 16:05:08.659844+00');
INSERT INTO public.onceward_commands VALUES ('5aab180149343e9d84fd37d66cd03a2d0b443aad8bcd544232466c6c23f383d6', '3926cf3b0a2ee4d47f17d5c02e0ed8c7c74fdfafc71bd671cebb22663e61c3cb', 'ticket work', 'alice', '50e3cdfd5f37b2fb07cdea6bb7ad50d8113818c19e2b1d3a5012f97c5c5b04f6', 'e6862340-716a-5cee-a3d3-750f2db7a742', '9060ae55-cbdf-595e-95a4-78a304f4fbcb', '{"plan":{"revision":0,"sha256":null,"steps":[]},"question_id":null,"submission_id":"58a17996-9a60-522a-84b0-d2819790b5c4"}', '2026-12-25 16:05:09.161157+00');
INSERT INTO public.onceward_commands VALUES ('fdb9038387bd842791d004db0df5188e9583ca94a73b7500a0baca06bc72684c', '1e6fa080732b266ca73e3f66a888bc2001540e8e9a87a2c9a07edfcfc1e14621', 'turn', 'alice', 'stopped', 'ddb6e928-af76-5c37-8b29-4d1acc6a97c9', '66a5cd7b-d3be-434d-9b59-42766a96ef5d', '{"key":"stopped","run_id":"66a5cd7b-d3be-434d-9b59-42766a96ef5d","status":"accepted","session":"chat"}', '2026-12-25 16:05:09.734295+00');
INSERT INTO public.onceward_commands VALUES ('bc81b1301c8c7837f11f053cdd29ffe30323b944a15f074f27b308606a865da4', '6f83fc0ea22e36f1e1ebfacbe3adac585c72bd4dde07e5fa244c68887f69c571', 'stop', 'alice', '839856387da74df7bb282ce97df534da', 'ddb6e928-af76-5c37-8b29-4d1acc6a97c9', '66a5cd7b-d3be-434d-9b59-42766a96ef5d', '{"key":"839856387da74df7bb282ce97df534da","run_id":"66a5cd7b-d3be-434d-9b59-42766a96ef5d","status":"accepted","stop_requested_at":"2026-12-25T16:05:09.749864Z"}', '2026-12-25 16:05:09.7419+00');
INSERT INTO public.onceward_commands VALUES ('45f15880184fc0ae129c6851613af9b37e1a0a41af16510666ab336a5b08a0c3', 'fdaecf26f53e9bc84416faad763cf185f2df7366d185cfad022d64ddec130c1c', 'plan.approve', 'alice', 'plan', 'ec113dea-b7b4-5983-a4f0-4dc84599573b', NULL, '{"owner":"alice","planner":"planner","session":"planner","revision":2,"proposal":{"id":"c1a6810d-ae77-4a47-a979-9708e494b27a","revision":1,"status":"approved","title":"Pay","steps":["Pay"],"digest":"6e558ff7ee03903cece9f09a8c270656663c3ae05d52466141ea5b763440cfa8","run_id":"0464e01f-e39e-4a83-86d5-06a700d90e89"},"execution":{"id":"07ce68b1-c58d-5824-a856-be947492d4c1","status":"awaiting_admission","run_id":"24ebb8f2-2aaa-5e76-bf0e-5a9339822138","grant":{"agent":"payer","tools":["pay"],"model":null,"limits":null,"language":null},"steps":[{"number":1,"text":"Pay","status":"pending","note":null}],"stopping":null,"reason":null,"unconfirmed":[]},"action":"approve","at":"2026-12-25T16:05:10.005704Z","by":null,"reason":null,"run_id":"24ebb8f2-2aaa-5e76-bf0e-5a9339822138"}', '2026-12-25 16:05:09.997995+00');
INSERT INTO public.onceward_commands VALUES ('b9ce7dd3be6d5ea5fbfa047f8dd07a148f57ec22455f8fd8efd80c27c73c7850', 'ecd7d57f0e5fd15cea4f921a3ff709d23a291cd76d8f9fe474b0b94215055f09', 'turn', 'alice', 'queued', 'ddb6e928-af76-5c37-8b29-4d1acc6a97c9', 'c4c06e2f-1508-4992-b907-eca1999f0a4e', '{"key":"queued","run_id":"c4c06e2f-1508-4992-b907-eca1999f0a4e","status":"accepted","session":"chat"}', '2026-12-25 16:05:10.027535+00');
INSERT INTO public.onceward_delegate_packages VALUES ('9060ae55-cbdf-595e-95a4-78a304f4fbcb', '{"schema_version":1,"child_id":"9060ae55-cbdf-595e-95a4-78a304f4fbcb","parent_id":null,"nonce":"4793be833577610c6320faa33bb8bc07","seed_sha256":"4d753367a5517d268aa55ab7f155721600843dc36cad311052a29165d1651d3f","directive_sha256":"3d42ab891f774c8e727078567f3876107a055ce55bf0cb0064198572a879a7d9","routes":["scripted:scripted"],"stop_reason":"completed","error":null,"counts":{"steps":1,"tool_calls":0},"usage":{"requests":1,"lost_requests":0,"tool_calls":0,"input_tokens":null,"output_tokens":null,"descendants":null},"blocks":[],"artifacts":[]}');
INSERT INTO public.onceward_delegate_packages VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', '{"schema_version":1,"child_id":"58e02bf9-6eba-5cef-a0ea-a405a44c36f6","parent_id":"a7dd4269-b3f9-4c1d-b917-a3af6f504c3f","nonce":"0465f21bd597898d644068e15ee32e78","seed_sha256":"7086b69b01110f91d65d9e99a1fae2fff2783ea95ac070aa87b5575eb06573fd","directive_sha256":"f9620e398421ead666c443acc6e3163062b58ac5c4e7b0bf5412f29164490c05","routes":["scripted:scripted","scripted:scripted"],"stop_reason":"completed","error":null,"counts":{"steps":2,"tool_calls":1},"usage":{"requests":2,"lost_requests":0,"tool_calls":1,"input_tokens":null,"output_tokens":null,"descendants":null},"blocks":[{"media_type":"text/plain; charset=utf-8","size":4,"sha256":"a4c3ed04a95a3da14a9d235c83d868bed7c0f45cf7f3faa751ee8f50598d2211"}],"artifacts":[]}');
INSERT INTO public.onceward_delegate_verdicts VALUES ('9060ae55-cbdf-595e-95a4-78a304f4fbcb', '{"schema_version":1,"child_id":"9060ae55-cbdf-595e-95a4-78a304f4fbcb","seed_sha256":"4d753367a5517d268aa55ab7f155721600843dc36cad311052a29165d1651d3f","observed_status":"completed","outcome":"committed","error":null,"evidence":[{"kind":"seed","id":"9060ae55-cbdf-595e-95a4-78a304f4fbcb"},{"kind":"journal","id":"9060ae55-cbdf-595e-95a4-78a304f4fbcb"},{"kind":"package","id":"9060ae55-cbdf-595e-95a4-78a304f4fbcb"}]}');
INSERT INTO public.onceward_delegate_verdicts VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', '{"schema_version":1,"child_id":"58e02bf9-6eba-5cef-a0ea-a405a44c36f6","seed_sha256":"7086b69b01110f91d65d9e99a1fae2fff2783ea95ac070aa87b5575eb06573fd","observed_status":"completed","outcome":"committed","error":null,"evidence":[{"kind":"seed","id":"58e02bf9-6eba-5cef-a0ea-a405a44c36f6"},{"kind":"journal","id":"58e02bf9-6eba-5cef-a0ea-a405a44c36f6"},{"kind":"package","id":"58e02bf9-6eba-5cef-a0ea-a405a44c36f6"}]}');
INSERT INTO public.onceward_delegates VALUES ('9060ae55-cbdf-595e-95a4-78a304f4fbcb', '717fc467-ee4e-54a2-82ef-ee1ab1e06354', '{"child_id":"9060ae55-cbdf-595e-95a4-78a304f4fbcb","parent_id":null,"nonce":"4793be833577610c6320faa33bb8bc07","seed_size":283,"seed_sha256":"4d753367a5517d268aa55ab7f155721600843dc36cad311052a29165d1651d3f","directive":{"agent":"worker","route":null,"model_source":null,"limits":null,"tools":[],"deadline":null,"depth":1},"directive_sha256":"3d42ab891f774c8e727078567f3876107a055ce55bf0cb0064198572a879a7d9"}', NULL);
INSERT INTO public.onceward_delegates VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', 'd0f00e3e-b2ff-5da3-9d53-a7d224f5f59c', '{"child_id":"58e02bf9-6eba-5cef-a0ea-a405a44c36f6","parent_id":"a7dd4269-b3f9-4c1d-b917-a3af6f504c3f","nonce":"0465f21bd597898d644068e15ee32e78","seed_size":4,"seed_sha256":"7086b69b01110f91d65d9e99a1fae2fff2783ea95ac070aa87b5575eb06573fd","directive":{"agent":"payer","route":{"provider":"scripted","model":"scripted","context_window":null,"thinking":null,"inherited":false},"model_source":{"agent":"payer","run_id":"a7dd4269-b3f9-4c1d-b917-a3af6f504c3f","session":"lead"},"limits":{"steps":24,"tool_calls":120,"seconds":900.0,"tokens":null,"spilled_bytes":67108864},"tools":null,"deadline":"2026-12-25T16:20:09.347398Z","depth":1},"directive_sha256":"f9620e398421ead666c443acc6e3163062b58ac5c4e7b0bf5412f29164490c05"}', '2026-12-25 16:20:09.347398+00');
INSERT INTO public.onceward_events VALUES ('a8ed63cb-cf38-46c8-9002-051ea9971043', 1, 'session/created', '2026-12-25 16:05:08.408196+00', '{"session":"chat"}');
INSERT INTO public.onceward_events VALUES ('a8ed63cb-cf38-46c8-9002-051ea9971043', 2, 'turn/start', '2026-12-25 16:05:08.408503+00', '{"agent":"reporter","message":{"role":"user","parts":[{"text":"Report.","opaque":null,"kind":"text"},{"artifact_id":"c100d652-70eb-5554-989b-ac78f0baab6a","media_type":"image/png","name":"receipt.png","kind":"file"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('42e5b9ba-c513-4b83-943b-119ebfa9649d', 1, 'session/created', '2026-12-25 16:05:08.42417+00', '{"session":"refunder"}');
INSERT INTO public.onceward_events VALUES ('42e5b9ba-c513-4b83-943b-119ebfa9649d', 2, 'turn/start', '2026-12-25 16:05:08.42417+00', '{"agent":"refunder","message":{"role":"user","parts":[{"text":"Go.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('53799432-d7d0-4a2f-a958-6fa1dce60a91', 1, 'session/created', '2026-12-25 16:05:08.426629+00', '{"session":"mailer"}');
INSERT INTO public.onceward_events VALUES ('53799432-d7d0-4a2f-a958-6fa1dce60a91', 2, 'turn/start', '2026-12-25 16:05:08.426629+00', '{"agent":"mailer","message":{"role":"user","parts":[{"text":"Go.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', 1, 'session/created', '2026-12-25 16:05:08.428248+00', '{"session":"lead"}');
INSERT INTO public.onceward_events VALUES ('a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', 2, 'turn/start', '2026-12-25 16:05:08.428248+00', '{"agent":"lead","message":{"role":"user","parts":[{"text":"Go.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('0464e01f-e39e-4a83-86d5-06a700d90e89', 1, 'session/created', '2026-12-25 16:05:08.431163+00', '{"session":"planner"}');
INSERT INTO public.onceward_events VALUES ('0464e01f-e39e-4a83-86d5-06a700d90e89', 2, 'turn/start', '2026-12-25 16:05:08.431163+00', '{"agent":"planner","message":{"role":"user","parts":[{"text":"Go.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('9060ae55-cbdf-595e-95a4-78a304f4fbcb', 1, 'session/created', '2026-12-25 16:05:08.444121+00', '{"session":"assignment:9060ae55-cbdf-595e-95a4-78a304f4fbcb"}');
INSERT INTO public.onceward_events VALUES ('9060ae55-cbdf-595e-95a4-78a304f4fbcb', 2, 'turn/start', '2026-12-25 16:05:08.444166+00', '{"agent":"worker","message":{"role":"user","parts":[{"text":"{\"ticket\": \"3e7d1dea-b68d-541e-bce4-ddeb93c93897\", \"revision\": 2, \"contract\": {\"title\": \"Pay\", \"objective\": \"It is paid.\", \"constraints\": [], \"acceptance_criteria\": [], \"user_must_accept\": false, \"tools\": []}, \"workspace\": null, \"part_of\": null, \"dependencies\": [], \"feedback\": null}","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('357a02f0-8abb-4553-8002-ac163cf6a7ab', 1, 'session/created', '2026-12-25 16:05:08.671052+00', '{"session":"script:9aec8f89-9c34-4112-80af-6bbdd19e79dd"}');
INSERT INTO public.onceward_events VALUES ('357a02f0-8abb-4553-8002-ac163cf6a7ab', 2, 'turn/start', '2026-12-25 16:05:08.671115+00', '{"agent":"@scripts","message":{"role":"user","parts":[{"text":"script","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('357a02f0-8abb-4553-8002-ac163cf6a7ab', 3, 'script/record', '2026-12-25 16:05:08.686757+00', '{"id":"9fa7fe52-9802-59c3-a7ec-7d581e83e53b","kind":"start","action":0,"name":"script","value":"d9a1a25c18505ae336370d05f6a7040c16f413df125d73b5d8d6aa46633f5e3f","enterable":false,"by":null,"reason":null,"checksum":"1d3d776f442b28e364591b6a6dca8fd0fd51df52b509c0351d4629b59c1ca83d"}');
INSERT INTO public.onceward_events VALUES ('357a02f0-8abb-4553-8002-ac163cf6a7ab', 4, 'script/entered', '2026-12-25 16:05:08.821045+00', '{"checkpoint":null,"replaying":0}');
INSERT INTO public.onceward_events VALUES ('357a02f0-8abb-4553-8002-ac163cf6a7ab', 5, 'tool/call', '2026-12-25 16:05:08.930325+00', '{"effect":"1.0","call_id":"action-1","tool":"pay","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('357a02f0-8abb-4553-8002-ac163cf6a7ab', 6, 'script/record', '2026-12-25 16:05:08.930325+00', '{"id":"9a32a994-6dfd-582f-9d65-377fb47126d8","kind":"marker","action":1,"name":"pay","value":null,"enterable":false,"by":null,"reason":null,"checksum":"9f18b96d7c33fba04992547dc0bad619d4ebe407667128da1bef827d5507cdba"}');
INSERT INTO public.onceward_events VALUES ('357a02f0-8abb-4553-8002-ac163cf6a7ab', 7, 'tool/admitted', '2026-12-25 16:05:08.930325+00', '{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO public.onceward_events VALUES ('357a02f0-8abb-4553-8002-ac163cf6a7ab', 8, 'tool/result', '2026-12-25 16:05:08.974546+00', '{"effect":"1.0","call_id":"action-1","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false}');
INSERT INTO public.onceward_events VALUES ('357a02f0-8abb-4553-8002-ac163cf6a7ab', 9, 'script/record', '2026-12-25 16:05:08.974663+00', '{"id":"4219713a-4e42-5289-b075-6ca4fc08fd98","kind":"receipt","action":1,"name":"pay","value":null,"enterable":false,"by":null,"reason":null,"checksum":"fd24470a2fcfdf59aef75709577f0090ce976071d020c9fe595b7c5a90f37ead"}');
INSERT INTO public.onceward_events VALUES ('357a02f0-8abb-4553-8002-ac163cf6a7ab', 10, 'script/record', '2026-12-25 16:05:08.988245+00', '{"id":"b7d6f12c-3c9f-5aee-b9ed-9a8a424685be","kind":"checkpoint","action":1,"name":"paid","value":1,"enterable":false,"by":null,"reason":null,"checksum":"3ac8ac4133babf2cb41846be5867e91374647e58de072f916c5fb3d0fea3f1e1"}');
INSERT INTO public.onceward_events VALUES ('357a02f0-8abb-4553-8002-ac163cf6a7ab', 11, 'script/record', '2026-12-25 16:05:09.008406+00', '{"id":"d0bf316e-3af8-5d4d-b320-12c77d7cee97","kind":"result","action":1,"name":null,"value":"6f976772-209a-5bf1-9ff8-a030117e31e5","enterable":false,"by":null,"reason":null,"checksum":"3b26dab77ea6c7fc2b174927b65269d089efbc7a230f815b7ecfe420c16ef714"}');
INSERT INTO public.onceward_events VALUES ('357a02f0-8abb-4553-8002-ac163cf6a7ab', 12, 'turn/end', '2026-12-25 16:05:09.008805+00', '{"outcome":"completed","text":null,"output":7,"error":null}');
INSERT INTO public.onceward_events VALUES ('9060ae55-cbdf-595e-95a4-78a304f4fbcb', 3, 'step/start', '2026-12-25 16:05:09.145194+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('9060ae55-cbdf-595e-95a4-78a304f4fbcb', 4, 'model/request', '2026-12-25 16:05:09.145194+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('9060ae55-cbdf-595e-95a4-78a304f4fbcb', 5, 'assistant/message', '2026-12-25 16:05:09.155766+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"submit_work","arguments":{"summary":"Paid.","evidence":["A receipt."]},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call"}');
INSERT INTO public.onceward_events VALUES ('9060ae55-cbdf-595e-95a4-78a304f4fbcb', 6, 'tool/call', '2026-12-25 16:05:09.15581+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"submit_work","arguments":{"summary":"Paid.","evidence":["A receipt."]}}');
INSERT INTO public.onceward_events VALUES ('9060ae55-cbdf-595e-95a4-78a304f4fbcb', 7, 'tool/result', '2026-12-25 16:05:09.190663+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"submit_work","status":"ok","content":"{\"submission\":\"58a17996-9a60-522a-84b0-d2819790b5c4\"}","source":"tool","media_type":"application/json","code":null,"artifact_id":null,"ends_turn":true}');
INSERT INTO public.onceward_events VALUES ('9060ae55-cbdf-595e-95a4-78a304f4fbcb', 8, 'turn/end', '2026-12-25 16:05:09.196769+00', '{"outcome":"completed","text":"","output":null,"error":null}');
INSERT INTO public.onceward_events VALUES ('0464e01f-e39e-4a83-86d5-06a700d90e89', 3, 'step/start', '2026-12-25 16:05:09.276918+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('0464e01f-e39e-4a83-86d5-06a700d90e89', 4, 'model/request', '2026-12-25 16:05:09.276918+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('0464e01f-e39e-4a83-86d5-06a700d90e89', 5, 'assistant/message', '2026-12-25 16:05:09.285675+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"propose_plan","arguments":{"title":"Pay","steps":["Pay"]},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call"}');
INSERT INTO public.onceward_events VALUES ('0464e01f-e39e-4a83-86d5-06a700d90e89', 6, 'tool/call', '2026-12-25 16:05:09.285751+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"propose_plan","arguments":{"title":"Pay","steps":["Pay"]}}');
INSERT INTO public.onceward_events VALUES ('0464e01f-e39e-4a83-86d5-06a700d90e89', 7, 'tool/result', '2026-12-25 16:05:09.305534+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"propose_plan","status":"ok","content":"{\"proposal_id\":\"c1a6810d-ae77-4a47-a979-9708e494b27a\",\"revision\":1,\"status\":\"pending\"}","source":"tool","media_type":"application/json","code":null,"artifact_id":null,"ends_turn":true}');
INSERT INTO public.onceward_events VALUES ('0464e01f-e39e-4a83-86d5-06a700d90e89', 8, 'turn/end', '2026-12-25 16:05:09.306555+00', '{"outcome":"completed","text":"","output":null,"error":null}');
INSERT INTO public.onceward_events VALUES ('a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', 3, 'step/start', '2026-12-25 16:05:09.338649+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', 4, 'model/request', '2026-12-25 16:05:09.338649+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', 5, 'assistant/message', '2026-12-25 16:05:09.348129+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"payer","arguments":{"task":"Pay."},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call"}');
INSERT INTO public.onceward_events VALUES ('a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', 6, 'tool/call', '2026-12-25 16:05:09.34962+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"payer","arguments":{"task":"Pay."}}');
INSERT INTO public.onceward_events VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', 1, 'session/created', '2026-12-25 16:05:09.369945+00', '{"session":"delegate:58e02bf9-6eba-5cef-a0ea-a405a44c36f6"}');
INSERT INTO public.onceward_events VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', 2, 'turn/start', '2026-12-25 16:05:09.369994+00', '{"agent":"payer","message":{"role":"user","parts":[{"text":"Pay.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', 7, 'wait/start', '2026-12-25 16:05:09.378513+00', '{"id":"w7","kind":"child","effect":"1.0","data":{"child_id":"58e02bf9-6eba-5cef-a0ea-a405a44c36f6","agent":"payer"},"seconds":null,"outlasts_stop":true}');
INSERT INTO public.onceward_events VALUES ('53799432-d7d0-4a2f-a958-6fa1dce60a91', 3, 'step/start', '2026-12-25 16:05:09.396295+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('53799432-d7d0-4a2f-a958-6fa1dce60a91', 4, 'model/request', '2026-12-25 16:05:09.396295+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('53799432-d7d0-4a2f-a958-6fa1dce60a91', 5, 'assistant/message', '2026-12-25 16:05:09.402374+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"email","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call"}');
INSERT INTO public.onceward_events VALUES ('53799432-d7d0-4a2f-a958-6fa1dce60a91', 6, 'tool/call', '2026-12-25 16:05:09.402374+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"email","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('53799432-d7d0-4a2f-a958-6fa1dce60a91', 7, 'tool/admitted', '2026-12-25 16:05:09.402374+00', '{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO public.onceward_events VALUES ('53799432-d7d0-4a2f-a958-6fa1dce60a91', 8, 'effect/unknown', '2026-12-25 16:05:09.416364+00', '{"effect":"1.0","attempt":1,"cause":"exception","detail":"ConnectionError"}');
INSERT INTO public.onceward_events VALUES ('53799432-d7d0-4a2f-a958-6fa1dce60a91', 9, 'run/held', '2026-12-25 16:05:09.421081+00', '{"effect":"1.0","attempt":1,"reason":"no_reconciler","detail":""}');
INSERT INTO public.onceward_events VALUES ('42e5b9ba-c513-4b83-943b-119ebfa9649d', 3, 'step/start', '2026-12-25 16:05:09.423517+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('42e5b9ba-c513-4b83-943b-119ebfa9649d', 4, 'model/request', '2026-12-25 16:05:09.423517+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('42e5b9ba-c513-4b83-943b-119ebfa9649d', 5, 'assistant/message', '2026-12-25 16:05:09.438461+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"refund","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call"}');
INSERT INTO public.onceward_events VALUES ('42e5b9ba-c513-4b83-943b-119ebfa9649d', 6, 'tool/call', '2026-12-25 16:05:09.438501+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"refund","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('42e5b9ba-c513-4b83-943b-119ebfa9649d', 7, 'wait/start', '2026-12-25 16:05:09.438514+00', '{"id":"w7","kind":"approval","effect":"1.0","data":{"tool":"refund","arguments":{}},"seconds":null,"outlasts_stop":false}');
INSERT INTO public.onceward_events VALUES ('a8ed63cb-cf38-46c8-9002-051ea9971043', 3, 'step/start', '2026-12-25 16:05:09.447311+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('a8ed63cb-cf38-46c8-9002-051ea9971043', 4, 'model/request', '2026-12-25 16:05:09.447311+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('a8ed63cb-cf38-46c8-9002-051ea9971043', 5, 'assistant/message', '2026-12-25 16:05:09.448466+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"report","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call"}');
INSERT INTO public.onceward_events VALUES ('a8ed63cb-cf38-46c8-9002-051ea9971043', 6, 'tool/call', '2026-12-25 16:05:09.448466+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"report","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('a8ed63cb-cf38-46c8-9002-051ea9971043', 7, 'tool/admitted', '2026-12-25 16:05:09.448466+00', '{"effect":"1.0","attempt":1,"epoch":1,"recovery":"read_only"}');
INSERT INTO public.onceward_events VALUES ('a8ed63cb-cf38-46c8-9002-051ea9971043', 8, 'tool/result', '2026-12-25 16:05:09.457886+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"report","status":"ok","content":"[This result is stored as artifact 4d6cfddd-c7ef-5595-949b-466a0c511cf2: 73100 bytes of text/plain; charset=utf-8, SHA-256 7fff74fa802f2807e73336f6c4a70b3de73f16cf5f94f9a48fff5067eda2e6ea. Use read_artifact to read it.]\n[Preview]\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with \n[End of preview. The result goes on.]","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":"4d6cfddd-c7ef-5595-949b-466a0c511cf2","ends_turn":false}');
INSERT INTO public.onceward_events VALUES ('a8ed63cb-cf38-46c8-9002-051ea9971043', 9, 'step/start', '2026-12-25 16:05:09.458167+00', '{"step":2}');
INSERT INTO public.onceward_events VALUES ('a8ed63cb-cf38-46c8-9002-051ea9971043', 10, 'model/request', '2026-12-25 16:05:09.458286+00', '{"effect":"2","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('a8ed63cb-cf38-46c8-9002-051ea9971043', 11, 'assistant/message', '2026-12-25 16:05:09.477654+00', '{"effect":"2","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop"}');
INSERT INTO public.onceward_events VALUES ('a8ed63cb-cf38-46c8-9002-051ea9971043', 12, 'turn/end', '2026-12-25 16:05:09.477654+00', '{"outcome":"completed","text":"done","output":null,"error":null}');
INSERT INTO public.onceward_events VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', 3, 'step/start', '2026-12-25 16:05:09.520792+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', 4, 'model/request', '2026-12-25 16:05:09.520792+00', '{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', 5, 'assistant/message', '2026-12-25 16:05:09.52496+00', '{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call"}');
INSERT INTO public.onceward_events VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', 6, 'tool/call', '2026-12-25 16:05:09.52496+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{}}');
INSERT INTO public.onceward_events VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', 7, 'tool/admitted', '2026-12-25 16:05:09.52496+00', '{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO public.onceward_events VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', 8, 'tool/result', '2026-12-25 16:05:09.526787+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false}');
INSERT INTO public.onceward_events VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', 9, 'step/start', '2026-12-25 16:05:09.526787+00', '{"step":2}');
INSERT INTO public.onceward_events VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', 10, 'model/request', '2026-12-25 16:05:09.526787+00', '{"effect":"2","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', 11, 'assistant/message', '2026-12-25 16:05:09.535549+00', '{"effect":"2","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop"}');
INSERT INTO public.onceward_events VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', 12, 'turn/end', '2026-12-25 16:05:09.535586+00', '{"outcome":"completed","text":"done","output":null,"error":null}');
INSERT INTO public.onceward_events VALUES ('a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', 8, 'wait/end', '2026-12-25 16:05:09.625164+00', '{"id":"w7","outcome":"answered","value":null,"by":null,"reason":null}');
INSERT INTO public.onceward_events VALUES ('a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', 9, 'tool/result', '2026-12-25 16:05:09.643417+00', '{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"payer","status":"ok","content":"done","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false}');
INSERT INTO public.onceward_events VALUES ('a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', 10, 'step/start', '2026-12-25 16:05:09.646936+00', '{"step":2}');
INSERT INTO public.onceward_events VALUES ('a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', 11, 'model/request', '2026-12-25 16:05:09.646936+00', '{"effect":"2","attempt":1,"epoch":2,"model":"scripted:scripted"}');
INSERT INTO public.onceward_events VALUES ('a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', 12, 'assistant/message', '2026-12-25 16:05:09.656073+00', '{"effect":"2","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop"}');
INSERT INTO public.onceward_events VALUES ('a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', 13, 'turn/end', '2026-12-25 16:05:09.656184+00', '{"outcome":"completed","text":"done","output":null,"error":null}');
INSERT INTO public.onceward_events VALUES ('66a5cd7b-d3be-434d-9b59-42766a96ef5d', 3, 'step/start', '2026-12-25 16:05:09.974638+00', '{"step":1}');
INSERT INTO public.onceward_events VALUES ('66a5cd7b-d3be-434d-9b59-42766a96ef5d', 4, 'model/effect-not-started', '2026-12-25 16:05:09.974746+00', '{"effect":"1","reason":"fenced"}');
INSERT INTO public.onceward_events VALUES ('66a5cd7b-d3be-434d-9b59-42766a96ef5d', 5, 'turn/end', '2026-12-25 16:05:09.974822+00', '{"outcome":"interrupted","text":null,"output":null,"error":null}');
INSERT INTO public.onceward_events VALUES ('66a5cd7b-d3be-434d-9b59-42766a96ef5d', 1, 'turn/start', '2026-12-25 16:05:09.734295+00', '{"agent":"payer","message":{"role":"user","parts":[{"text":"Never mind.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('66a5cd7b-d3be-434d-9b59-42766a96ef5d', 2, 'run/stop-requested', '2026-12-25 16:05:09.753326+00', '{"by":null,"reason":null}');
INSERT INTO public.onceward_events VALUES ('24ebb8f2-2aaa-5e76-bf0e-5a9339822138', 1, 'turn/start', '2026-12-25 16:05:10.019556+00', '{"agent":"payer","message":{"role":"user","parts":[{"text":"This plan has been approved.\n\n","opaque":null,"kind":"text"},{"text":"{\n \"title\": \"Pay\",\n \"steps\": {\n  \"1\": \"Pay\"\n }\n}","opaque":null,"kind":"text"},{"text":"\n\nCarry out only these steps. Call report_step as you start and finish each. The plan is complete only when every step is reported as done or skipped.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_events VALUES ('c4c06e2f-1508-4992-b907-eca1999f0a4e', 1, 'turn/start', '2026-12-25 16:05:10.035076+00', '{"agent":"payer","message":{"role":"user","parts":[{"text":"Pay.","opaque":null,"kind":"text"},{"artifact_id":"2de5a89b-79e4-5d49-98c7-38ef341545d5","media_type":"image/png","name":"receipt.png","kind":"file"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO public.onceward_plan_revisions VALUES ('175dccd6-a472-505d-9a6e-0dcd1a93f5c0', 1, 'ec113dea-b7b4-5983-a4f0-4dc84599573b', 1, 'c1a6810d-ae77-4a47-a979-9708e494b27a', 'propose', '{"expected":null,"run_id":"0464e01f-e39e-4a83-86d5-06a700d90e89","by":null,"reason":null,"proposal_id":"c1a6810d-ae77-4a47-a979-9708e494b27a","title":"Pay","steps":["Pay"]}', '2026-12-25 16:05:09.287216+00');
INSERT INTO public.onceward_plan_revisions VALUES ('175dccd6-a472-505d-9a6e-0dcd1a93f5c0', 2, 'ec113dea-b7b4-5983-a4f0-4dc84599573b', 1, '07ce68b1-c58d-5824-a856-be947492d4c1', 'approve', '{"expected":1,"run_id":"24ebb8f2-2aaa-5e76-bf0e-5a9339822138","by":null,"reason":null,"proposal_id":"c1a6810d-ae77-4a47-a979-9708e494b27a","execution_id":"07ce68b1-c58d-5824-a856-be947492d4c1","grant":{"agent":"payer","tools":["pay"],"model":null,"limits":null,"language":null}}', '2026-12-25 16:05:10.005704+00');
INSERT INTO public.onceward_plans VALUES ('175dccd6-a472-505d-9a6e-0dcd1a93f5c0', 'ec113dea-b7b4-5983-a4f0-4dc84599573b', 'alice', 'planner', 'planner', '{"owner":"alice","planner":"planner","session":"planner","revision":2,"proposal":{"id":"c1a6810d-ae77-4a47-a979-9708e494b27a","revision":1,"status":"approved","title":"Pay","steps":["Pay"],"digest":"6e558ff7ee03903cece9f09a8c270656663c3ae05d52466141ea5b763440cfa8","run_id":"0464e01f-e39e-4a83-86d5-06a700d90e89"},"execution":{"id":"07ce68b1-c58d-5824-a856-be947492d4c1","status":"awaiting_admission","run_id":"24ebb8f2-2aaa-5e76-bf0e-5a9339822138","grant":{"agent":"payer","tools":["pay"],"model":null,"limits":null,"language":null},"steps":[{"number":1,"text":"Pay","status":"pending","note":null}],"stopping":null,"reason":null,"unconfirmed":[]},"action":"approve","at":"2026-12-25T16:05:10.005704Z","by":null,"reason":null,"run_id":"24ebb8f2-2aaa-5e76-bf0e-5a9339822138"}', '{"metadata":{},"limits":null,"trace":{},"details":{}}', NULL);
INSERT INTO public.onceward_runs VALUES ('0464e01f-e39e-4a83-86d5-06a700d90e89', 'alice', 'planner', 'ec113dea-b7b4-5983-a4f0-4dc84599573b', 1, 'turn', 'planner', NULL, '{"metadata":{},"limits":null,"trace":{},"details":{}}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email","propose_plan"],"model":"scripted:scripted","model_by_name":false,"instructions":"","model_settings":{},"output_schema":null,"history":{"turns":50,"tokens":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false}', 'completed', 4, 8, 1, '29bb1993c0f0cb88', 'node-2', 0, NULL, NULL, false, NULL, 1, 0, 0, NULL, NULL, 7.324000762309879e-06, 0, 771, '2026-12-25 16:05:08.431163+00', NULL, '2026-12-25 16:05:09.306555+00');
INSERT INTO public.onceward_runs VALUES ('42e5b9ba-c513-4b83-943b-119ebfa9649d', 'alice', 'refunder', 'f60e2749-86ff-561e-8720-153d4e710ae7', 1, 'turn', 'refunder', NULL, '{"metadata":{},"limits":null,"trace":{},"details":{}}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email"],"model":"scripted:scripted","model_by_name":false,"instructions":"","model_settings":{},"output_schema":null,"history":{"turns":50,"tokens":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false}', 'waiting', 2, 7, 1, '4150fd4f2336fed7', 'node-2', 0, NULL, NULL, false, NULL, 1, 0, 0, NULL, NULL, 2.926500019384548e-05, 0, 444, '2026-12-25 16:05:08.42417+00', NULL, NULL);
INSERT INTO public.onceward_runs VALUES ('66a5cd7b-d3be-434d-9b59-42766a96ef5d', 'alice', 'chat', 'ddb6e928-af76-5c37-8b29-4d1acc6a97c9', 2, 'turn', 'payer', NULL, '{"metadata":{},"limits":null,"trace":{},"details":{}}', NULL, 'cancelled', 2, 5, 0, NULL, NULL, 0, NULL, NULL, false, NULL, 0, 0, 0, NULL, NULL, 0, 0, 146, '2026-12-25 16:05:09.734295+00', '2026-12-25 16:05:09.749864+00', '2026-12-25 16:05:09.974046+00');
INSERT INTO public.onceward_runs VALUES ('a8ed63cb-cf38-46c8-9002-051ea9971043', 'alice', 'chat', 'ddb6e928-af76-5c37-8b29-4d1acc6a97c9', 1, 'turn', 'reporter', NULL, '{"metadata":{"n":1},"limits":null,"trace":{},"details":{}}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email"],"model":"scripted:scripted","model_by_name":false,"instructions":"","model_settings":{},"output_schema":null,"history":{"turns":50,"tokens":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false}', 'completed', 4, 12, 1, '0405f62b49ced89d', 'node-2', 0, NULL, NULL, false, NULL, 2, 0, 1, NULL, NULL, 0.004361733000223467, 73104, 3644, '2026-12-25 16:05:08.40599+00', NULL, '2026-12-25 16:05:09.477654+00');
INSERT INTO public.onceward_runs VALUES ('24ebb8f2-2aaa-5e76-bf0e-5a9339822138', 'alice', 'planner', 'ec113dea-b7b4-5983-a4f0-4dc84599573b', 2, 'plan', 'payer', NULL, '{"metadata":{},"limits":null,"trace":{},"details":{"planner":"planner","grant":{"agent":"payer","tools":["pay"],"model":null,"limits":null,"language":null},"unconfirmed":[]}}', NULL, 'queued', 0, 1, 0, NULL, NULL, 0, NULL, '2026-12-25 16:05:12.018909+00', false, NULL, 0, 0, 0, NULL, NULL, 0, 0, 462, '2026-12-25 16:05:10.018909+00', NULL, NULL);
INSERT INTO public.onceward_runs VALUES ('a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', 'alice', 'lead', 'd0f00e3e-b2ff-5da3-9d53-a7d224f5f59c', 1, 'turn', 'lead', NULL, '{"metadata":{},"limits":null,"trace":{},"details":{}}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","payer"],"model":"scripted:scripted","model_by_name":false,"instructions":"","model_settings":{},"output_schema":null,"history":{"turns":50,"tokens":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false}', 'completed', 10, 13, 2, 'e4a673e124d2799c', 'node-2', 0, NULL, NULL, false, NULL, 2, 0, 0, NULL, NULL, 1.6771000446169637e-05, 0, 901, '2026-12-25 16:05:08.428248+00', NULL, '2026-12-25 16:05:09.655381+00');
INSERT INTO public.onceward_runs VALUES ('53799432-d7d0-4a2f-a958-6fa1dce60a91', 'alice', 'mailer', '91a7a11f-783b-5999-b083-67418b07121b', 1, 'turn', 'mailer', NULL, '{"metadata":{},"limits":null,"trace":{},"details":{}}', '{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email"],"model":"scripted:scripted","model_by_name":false,"instructions":"","model_settings":{},"output_schema":null,"history":{"turns":50,"tokens":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false}', 'reconciling', 4, 9, 2, '2c7e4f9c7d350e91', 'node-2', 0, NULL, '2026-12-25 16:05:10.718515+00', false, NULL, 1, 0, 1, NULL, NULL, 0.00016787400090834126, 0, 441, '2026-12-25 16:05:08.426629+00', NULL, NULL);
INSERT INTO public.onceward_runs VALUES ('c4c06e2f-1508-4992-b907-eca1999f0a4e', 'alice', 'chat', 'ddb6e928-af76-5c37-8b29-4d1acc6a97c9', 3, 'turn', 'payer', NULL, '{"metadata":{},"limits":null,"trace":{},"details":{}}', NULL, 'queued', 0, 1, 0, NULL, NULL, 0, NULL, '2026-12-25 16:05:12.034498+00', false, NULL, 0, 0, 0, NULL, NULL, 0, 4, 254, '2026-12-25 16:05:10.034498+00', NULL, NULL);
INSERT INTO public.onceward_runs VALUES ('357a02f0-8abb-4553-8002-ac163cf6a7ab', 'alice', 'script:9aec8f89-9c34-4112-80af-6bbdd19e79dd', '94cf3153-11f2-553c-a4a2-fd316b277972', 1, 'script', '@scripts', NULL, '{"metadata":{"script_id":"9aec8f89-9c34-4112-80af-6bbdd19e79dd","target":"till"},"limits":null,"trace":{},"details":{"script_id":"9aec8f89-9c34-4112-80af-6bbdd19e79dd","name":"script","hash":"d9a1a25c18505ae336370d05f6a7040c16f413df125d73b5d8d6aa46633f5e3f","target":"till","permissions":["pay"],"restart":"checkpoint"}}', '{"limits":{"steps":null,"tool_calls":10000,"seconds":600.0,"tokens":null,"spilled_bytes":67108864},"tools":["pay"],"model":"","model_by_name":false,"instructions":"","model_settings":{},"output_schema":null,"history":{"turns":50,"tokens":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false}', 'completed', 8, 12, 1, '1a2429af904d3662', 'node-2', 0, NULL, NULL, false, NULL, 0, 0, 1, NULL, NULL, 0.13139359199885803, 1, 331, '2026-12-25 16:05:08.669994+00', NULL, '2026-12-25 16:05:09.006055+00');
INSERT INTO public.onceward_runs VALUES ('9060ae55-cbdf-595e-95a4-78a304f4fbcb', 'alice', 'assignment:9060ae55-cbdf-595e-95a4-78a304f4fbcb', 'e6862340-716a-5cee-a3d3-750f2db7a742', 1, 'assignment', 'worker', NULL, '{"metadata":{"ticket":{"id":"3e7d1dea-b68d-541e-bce4-ddeb93c93897","session":"board","workspace":null}},"limits":null,"trace":{},"details":{"orders":{"nonce":"4793be833577610c6320faa33bb8bc07","directive_text":"{\"agent\":\"worker\",\"route\":null,\"model_source\":null,\"limits\":null,\"tools\":[],\"deadline\":null,\"depth\":1}","wait_id":null,"ticket_id":"3e7d1dea-b68d-541e-bce4-ddeb93c93897"}}}', '{"limits":{"steps":24,"tool_calls":120,"seconds":900.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","read_work_plan","update_work_plan","ask_question","submit_work"],"model":"scripted:scripted","model_by_name":false,"instructions":"You are working on one ticket. The first message is its packet, in JSON. Meet the contract''s objective and acceptance criteria, within its constraints. Keep your steps with update_work_plan, use ask_question if you cannot go on, and finish by calling submit_work.","model_settings":{},"output_schema":null,"history":{"turns":0,"tokens":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false}', 'completed', 9, 8, 1, '25f0ab4979b945e1', 'node-2', 0, NULL, NULL, false, NULL, 1, 0, 0, NULL, NULL, 1.0169000233872794e-05, 0, 1055, '2026-12-25 16:05:08.443133+00', NULL, '2026-12-25 16:05:09.19619+00');
INSERT INTO public.onceward_runs VALUES ('58e02bf9-6eba-5cef-a0ea-a405a44c36f6', 'alice', 'delegate:58e02bf9-6eba-5cef-a0ea-a405a44c36f6', '28bc3b3d-4908-5552-ada9-c3a543b01783', 1, 'delegate', 'payer', 'a7dd4269-b3f9-4c1d-b917-a3af6f504c3f', '{"metadata":{},"limits":{"steps":24,"tool_calls":120,"seconds":900.0,"tokens":null,"spilled_bytes":67108864},"trace":{},"details":{"orders":{"nonce":"0465f21bd597898d644068e15ee32e78","directive_text":"{\"agent\":\"payer\",\"route\":{\"provider\":\"scripted\",\"model\":\"scripted\",\"context_window\":null,\"thinking\":null,\"inherited\":false},\"model_source\":{\"agent\":\"payer\",\"run_id\":\"a7dd4269-b3f9-4c1d-b917-a3af6f504c3f\",\"session\":\"lead\"},\"limits\":{\"steps\":24,\"tool_calls\":120,\"seconds\":900.0,\"tokens\":null,\"spilled_bytes\":67108864},\"tools\":null,\"deadline\":\"2026-12-25T16:20:09.347398Z\",\"depth\":1}","wait_id":"w7","ticket_id":null}}}', '{"limits":{"steps":24,"tool_calls":120,"seconds":900.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email"],"model":"scripted:scripted","model_by_name":false,"instructions":"","model_settings":{},"output_schema":null,"history":{"turns":0,"tokens":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false}', 'completed', 4, 12, 1, 'bc74d3cb8f54ba04', 'node-2', 0, NULL, NULL, false, NULL, 2, 0, 1, NULL, NULL, 0.00017768299949239008, 0, 886, '2026-12-25 16:05:09.369011+00', NULL, '2026-12-25 16:05:09.534729+00');
INSERT INTO public.onceward_script_programs VALUES ('9aec8f89-9c34-4112-80af-6bbdd19e79dd', '357a02f0-8abb-4553-8002-ac163cf6a7ab', '{"name":"script","language":"python","source":"def main(ctx, inputs):\n    ctx.call(''pay'')\n    ctx.checkpoint(''paid'', 1)\n    return 7\n","entry":"main","inputs":{},"target":"till","permissions":["pay"],"restart":"checkpoint","limits":null}');
INSERT INTO public.onceward_sessions VALUES ('f60e2749-86ff-561e-8720-153d4e710ae7', 'alice', 'refunder', 1, 1);
INSERT INTO public.onceward_sessions VALUES ('91a7a11f-783b-5999-b083-67418b07121b', 'alice', 'mailer', 1, 1);
INSERT INTO public.onceward_sessions VALUES ('94cf3153-11f2-553c-a4a2-fd316b277972', 'alice', 'script:9aec8f89-9c34-4112-80af-6bbdd19e79dd', 1, 2);
INSERT INTO public.onceward_sessions VALUES ('e6862340-716a-5cee-a3d3-750f2db7a742', 'alice', 'assignment:9060ae55-cbdf-595e-95a4-78a304f4fbcb', 1, 2);
INSERT INTO public.onceward_sessions VALUES ('28bc3b3d-4908-5552-ada9-c3a543b01783', 'alice', 'delegate:58e02bf9-6eba-5cef-a0ea-a405a44c36f6', 1, 2);
INSERT INTO public.onceward_sessions VALUES ('d0f00e3e-b2ff-5da3-9d53-a7d224f5f59c', 'alice', 'lead', 1, 2);
INSERT INTO public.onceward_sessions VALUES ('ec113dea-b7b4-5983-a4f0-4dc84599573b', 'alice', 'planner', 2, 2);
INSERT INTO public.onceward_sessions VALUES ('ddb6e928-af76-5c37-8b29-4d1acc6a97c9', 'alice', 'chat', 3, 3);
INSERT INTO public.onceward_ticket_changes VALUES ('3e7d1dea-b68d-541e-bce4-ddeb93c93897', 1, '717fc467-ee4e-54a2-82ef-ee1ab1e06354', '{"revision":1,"at":"2026-12-25T16:05:08.453661Z","action":"create","status":"draft","principal":"user","by":null,"reason":null,"run_id":null}');
INSERT INTO public.onceward_ticket_changes VALUES ('3e7d1dea-b68d-541e-bce4-ddeb93c93897', 2, '717fc467-ee4e-54a2-82ef-ee1ab1e06354', '{"revision":2,"at":"2026-12-25T16:05:08.453661Z","action":"ready","status":"ready","principal":"user","by":null,"reason":null,"run_id":null}');
INSERT INTO public.onceward_ticket_changes VALUES ('3e7d1dea-b68d-541e-bce4-ddeb93c93897', 3, '717fc467-ee4e-54a2-82ef-ee1ab1e06354', '{"revision":3,"at":"2026-12-25T16:05:08.453661Z","action":"start","status":"active","principal":"user","by":null,"reason":null,"run_id":"9060ae55-cbdf-595e-95a4-78a304f4fbcb"}');
INSERT INTO public.onceward_ticket_changes VALUES ('3e7d1dea-b68d-541e-bce4-ddeb93c93897', 4, '717fc467-ee4e-54a2-82ef-ee1ab1e06354', '{"revision":4,"at":"2026-12-25T16:05:09.107887Z","action":"admit","status":"active","principal":"runtime","by":null,"reason":null,"run_id":"9060ae55-cbdf-595e-95a4-78a304f4fbcb"}');
INSERT INTO public.onceward_ticket_changes VALUES ('3e7d1dea-b68d-541e-bce4-ddeb93c93897', 5, '717fc467-ee4e-54a2-82ef-ee1ab1e06354', '{"revision":5,"at":"2026-12-25T16:05:09.139030Z","action":"run","status":"active","principal":"runtime","by":null,"reason":null,"run_id":"9060ae55-cbdf-595e-95a4-78a304f4fbcb"}');
INSERT INTO public.onceward_ticket_changes VALUES ('3e7d1dea-b68d-541e-bce4-ddeb93c93897', 6, '717fc467-ee4e-54a2-82ef-ee1ab1e06354', '{"revision":6,"at":"2026-12-25T16:05:09.182151Z","action":"submit","status":"active","principal":"worker","by":null,"reason":null,"run_id":"9060ae55-cbdf-595e-95a4-78a304f4fbcb"}');
INSERT INTO public.onceward_ticket_changes VALUES ('3e7d1dea-b68d-541e-bce4-ddeb93c93897', 7, '717fc467-ee4e-54a2-82ef-ee1ab1e06354', '{"revision":7,"at":"2026-12-25T16:05:09.237929Z","action":"end","status":"submitted","principal":"runtime","by":null,"reason":null,"run_id":"9060ae55-cbdf-595e-95a4-78a304f4fbcb"}');
INSERT INTO public.onceward_tickets VALUES ('3e7d1dea-b68d-541e-bce4-ddeb93c93897', 'alice', '717fc467-ee4e-54a2-82ef-ee1ab1e06354', 1, 'submitted', '{"parent_id":null,"depends_on":[]}', '{"id":"3e7d1dea-b68d-541e-bce4-ddeb93c93897","session":"board","number":1,"kind":"work","parent_id":null,"depends_on":[],"contract":{"title":"Pay","objective":"It is paid.","constraints":[],"acceptance_criteria":[],"user_must_accept":false,"tools":[]},"status":"submitted","revision":7,"created_by":"user","closed_by":null,"reason":null,"assignment":{"run_id":"9060ae55-cbdf-595e-95a4-78a304f4fbcb","parent_id":null,"agent":"worker","workspace":null,"status":"ended","dispatch_key":"4793be833577610c6320faa33bb8bc07","spec_hash":"e360e443d4c4ea12569ad705e1d3411639356e05f012bf66bcc02f57205d4a9e","plan":{"revision":0,"sha256":null,"steps":[]},"questions":[],"submission":{"id":"58a17996-9a60-522a-84b0-d2819790b5c4","summary":"Paid.","evidence":["A receipt."],"artifacts":[]}},"submission":{"id":"58a17996-9a60-522a-84b0-d2819790b5c4","summary":"Paid.","evidence":["A receipt."],"artifacts":[]},"question":null}');
INSERT INTO public.onceward_waits VALUES ('42e5b9ba-c513-4b83-943b-119ebfa9649d', 'w7', 'approval', '{"tool":"refund","arguments":{}}', NULL, '2026-12-25 16:05:09.439285+00', NULL);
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
ALTER TABLE ONLY public.onceward_plan_revisions
    ADD CONSTRAINT onceward_plan_revisions_pk PRIMARY KEY (plan_id, revision);
ALTER TABLE ONLY public.onceward_plans
    ADD CONSTRAINT onceward_plans_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.onceward_refusals
    ADD CONSTRAINT onceward_refusals_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.onceward_runs
    ADD CONSTRAINT onceward_runs_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.onceward_runs
    ADD CONSTRAINT onceward_runs_session_id_position_uq UNIQUE (session_id, "position");
ALTER TABLE ONLY public.onceward_script_programs
    ADD CONSTRAINT onceward_script_programs_pk PRIMARY KEY (script_id);
ALTER TABLE ONLY public.onceward_script_targets
    ADD CONSTRAINT onceward_script_targets_pk PRIMARY KEY (run_id);
ALTER TABLE ONLY public.onceward_sessions
    ADD CONSTRAINT onceward_sessions_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.onceward_ticket_changes
    ADD CONSTRAINT onceward_ticket_changes_pk PRIMARY KEY (ticket_id, revision);
ALTER TABLE ONLY public.onceward_tickets
    ADD CONSTRAINT onceward_tickets_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.onceward_tickets
    ADD CONSTRAINT onceward_tickets_session_id_number_uq UNIQUE (session_id, number);
ALTER TABLE ONLY public.onceward_waits
    ADD CONSTRAINT onceward_waits_pk PRIMARY KEY (run_id, id);
ALTER TABLE ONLY public.onceward_workers
    ADD CONSTRAINT onceward_workers_pk PRIMARY KEY (name);
CREATE INDEX onceward_areas_discarded ON public.onceward_areas USING btree (owner_hash) WHERE discarded;
CREATE INDEX onceward_artifacts_run_id_ix ON public.onceward_artifacts USING btree (run_id);
CREATE INDEX onceward_chores_wake_at_ix ON public.onceward_chores USING btree (wake_at);
CREATE INDEX onceward_commands_loose ON public.onceward_commands USING btree (owner) WHERE ((owner IS NOT NULL) AND ((session_id IS NULL) OR (run_id IS NULL)));
CREATE INDEX onceward_commands_session_id_run_id_ix ON public.onceward_commands USING btree (session_id, run_id);
CREATE INDEX onceward_delegates_session_id_ix ON public.onceward_delegates USING btree (session_id);
CREATE INDEX onceward_early_stops_created_at_ix ON public.onceward_early_stops USING btree (created_at);
CREATE UNIQUE INDEX onceward_plan_revisions_made ON public.onceward_plan_revisions USING btree (made) WHERE (made IS NOT NULL);
CREATE INDEX onceward_plan_revisions_session_id_ix ON public.onceward_plan_revisions USING btree (session_id);
CREATE INDEX onceward_plans_owner_ix ON public.onceward_plans USING btree (owner);
CREATE INDEX onceward_plans_pending ON public.onceward_plans USING btree (pending_since) WHERE (pending_since IS NOT NULL);
CREATE INDEX onceward_plans_session_id_ix ON public.onceward_plans USING btree (session_id);
CREATE INDEX onceward_refusals_at_ix ON public.onceward_refusals USING btree (at);
CREATE INDEX onceward_refusals_owner_ix ON public.onceward_refusals USING btree (owner);
CREATE INDEX onceward_runs_children ON public.onceward_runs USING btree (parent_id) WHERE (parent_id IS NOT NULL);
CREATE INDEX onceward_runs_created_at_ix ON public.onceward_runs USING btree (created_at);
CREATE INDEX onceward_runs_due ON public.onceward_runs USING btree (agent, status, wake_at) WHERE (wake_at IS NOT NULL);
CREATE INDEX onceward_runs_held ON public.onceward_runs USING btree (created_at, id) WHERE (status = 'reconciling'::text);
CREATE INDEX onceward_runs_leased ON public.onceward_runs USING btree (lease_until) WHERE (lease_until IS NOT NULL);
CREATE INDEX onceward_runs_open ON public.onceward_runs USING btree (status, owner, parked) WHERE (ended_at IS NULL);
CREATE INDEX onceward_runs_owner_created_at_ix ON public.onceward_runs USING btree (owner, created_at);
CREATE INDEX onceward_runs_parked ON public.onceward_runs USING btree (owner, created_at) WHERE parked;
CREATE INDEX onceward_runs_parked_children ON public.onceward_runs USING btree (owner, created_at) WHERE (parked AND (parent_id IS NOT NULL));
CREATE INDEX onceward_script_programs_run_id_ix ON public.onceward_script_programs USING btree (run_id);
CREATE UNIQUE INDEX onceward_script_targets_held ON public.onceward_script_targets USING btree (target) WHERE held;
CREATE INDEX onceward_script_targets_target_created_at_ix ON public.onceward_script_targets USING btree (target, created_at);
CREATE INDEX onceward_ticket_changes_session_id_ix ON public.onceward_ticket_changes USING btree (session_id);
CREATE INDEX onceward_tickets_owner_ix ON public.onceward_tickets USING btree (owner);
CREATE INDEX onceward_waits_due ON public.onceward_waits USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX onceward_waits_unanswered ON public.onceward_waits USING btree (kind, created_at, run_id, id) WHERE (answer IS NULL);

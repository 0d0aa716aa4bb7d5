BEGIN TRANSACTION;
CREATE TABLE onceward_admissions (
	run_id VARCHAR(36) NOT NULL, 
	effect TEXT NOT NULL, 
	attempt INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	recovery TEXT NOT NULL, 
	epoch INTEGER NOT NULL, 
	worker TEXT NOT NULL, 
	dispatch_by FLOAT NOT NULL, 
	quiet_at FLOAT NOT NULL, 
	CONSTRAINT onceward_admissions_pk PRIMARY KEY (run_id, effect, attempt)
);
INSERT INTO "onceward_admissions" VALUES('45485c1b-838f-4994-bfb9-be6f5acd3ced','1.0',1,'pay','reconcile',1,'node-2',1.79821471225098562241e+09,1.79821484225098562241e+09);
INSERT INTO "onceward_admissions" VALUES('528dbf7d-e6b4-5048-8eff-4bc61a4db744','1',1,'scripted:scripted','retry',1,'node-2',1.79821471231600236899e+09,1.79821532231600236893e+09);
INSERT INTO "onceward_admissions" VALUES('36b71994-ddb6-44e6-9f58-a360ae9dffe6','1',1,'scripted:scripted','retry',1,'node-2',1.79821471236601209643e+09,1.79821532236601209641e+09);
INSERT INTO "onceward_admissions" VALUES('29ffce6e-c04b-4f65-991b-b997036d0135','1',1,'scripted:scripted','retry',1,'node-2',1.79821471239300847057e+09,1.79821532239300847051e+09);
INSERT INTO "onceward_admissions" VALUES('e215c218-2b88-4859-a69f-2d09aec7f099','1',1,'scripted:scripted','retry',1,'node-2',1.79821471250698900227e+09,1.79821532250698900221e+09);
INSERT INTO "onceward_admissions" VALUES('e215c218-2b88-4859-a69f-2d09aec7f099','1.0',1,'email','reconcile',1,'node-2',1.79821471251801276208e+09,1.79821484251801276205e+09);
INSERT INTO "onceward_admissions" VALUES('be51c621-f7a7-46ca-8d53-1945a28fbaea','1',1,'scripted:scripted','retry',1,'node-2',1.79821471253901457782e+09,1.79821532253901457789e+09);
INSERT INTO "onceward_admissions" VALUES('06782765-b379-4494-a76e-1ee24a3f7a6e','1',1,'scripted:scripted','retry',1,'node-2',1.79821471256001615525e+09,1.79821532256001615519e+09);
INSERT INTO "onceward_admissions" VALUES('06782765-b379-4494-a76e-1ee24a3f7a6e','1.0',1,'report','read_only',1,'node-2',1.79821471256999397278e+09,1.79821484256999397275e+09);
INSERT INTO "onceward_admissions" VALUES('06782765-b379-4494-a76e-1ee24a3f7a6e','2',1,'scripted:scripted','retry',1,'node-2',1.79821471257301139824e+09,1.79821532257301139835e+09);
INSERT INTO "onceward_admissions" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e','1',1,'scripted:scripted','retry',1,'node-2',1.79821471262201547621e+09,1.79821532262201547623e+09);
INSERT INTO "onceward_admissions" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e','1.0',1,'pay','reconcile',1,'node-2',1.79821471262700438497e+09,1.79821484262700438498e+09);
INSERT INTO "onceward_admissions" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e','2',1,'scripted:scripted','retry',1,'node-2',1.79821471263098740574e+09,1.79821532263098740576e+09);
INSERT INTO "onceward_admissions" VALUES('29ffce6e-c04b-4f65-991b-b997036d0135','2',1,'scripted:scripted','retry',2,'node-2',1.79821471271398830409e+09,1.79821532271398830415e+09);
CREATE TABLE onceward_alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT onceward_alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "onceward_alembic_version" VALUES('0001');
CREATE TABLE onceward_areas (
	run_id VARCHAR(36) NOT NULL, 
	location TEXT NOT NULL, 
	owner_hash VARCHAR(36) NOT NULL, 
	writers INTEGER NOT NULL, 
	quiet_at FLOAT NOT NULL, 
	discarded BOOLEAN NOT NULL, 
	CONSTRAINT onceward_areas_pk PRIMARY KEY (run_id, location)
);
INSERT INTO "onceward_areas" VALUES('06782765-b379-4494-a76e-1ee24a3f7a6e','file:///artifacts','1f283b0e-0257-50b4-90da-e1eb66753e64',0,1.79821560794001817709e+09,0);
INSERT INTO "onceward_areas" VALUES('45485c1b-838f-4994-bfb9-be6f5acd3ced','file:///artifacts','1f283b0e-0257-50b4-90da-e1eb66753e64',0,1.79821560786699509619e+09,0);
CREATE TABLE onceward_artifacts (
	id VARCHAR(36) NOT NULL, 
	run_id VARCHAR(36) NOT NULL, 
	size BIGINT NOT NULL, 
	sha256 TEXT NOT NULL, 
	media_type TEXT NOT NULL, 
	name TEXT, 
	tool TEXT, 
	call_id TEXT, 
	step INTEGER, 
	"index" INTEGER, 
	chunk_hashes BLOB NOT NULL, 
	location TEXT, 
	created_at FLOAT NOT NULL, 
	CONSTRAINT onceward_artifacts_pk PRIMARY KEY (id)
);
INSERT INTO "onceward_artifacts" VALUES('94f79390-b5e0-5f22-af4b-a58049982238','06782765-b379-4494-a76e-1ee24a3f7a6e',4,'0f4636c78f65d3639ece5a064b5ae753e3408614a14fb18ab4d7540d2c248543','image/png','receipt.png',NULL,'null',NULL,NULL,X'0F4636C78F65D3639ECE5A064B5AE753E3408614A14FB18AB4D7540D2C248543','file:///artifacts',1.79821470705199241641e+09);
INSERT INTO "onceward_artifacts" VALUES('97810cb6-efd5-5853-9f0e-a30339b9b5f6','45485c1b-838f-4994-bfb9-be6f5acd3ced',1,'7902699be42c8a8e46fbbb4501726517e86b22c56a189f7625a6da49081b2451','application/json','result',NULL,'null',NULL,NULL,X'7902699BE42C8A8E46FBBB4501726517E86B22C56A189F7625A6DA49081B2451','file:///artifacts',1.79821470726699829097e+09);
INSERT INTO "onceward_artifacts" VALUES('2a9806d5-7521-5647-b093-700b45a0bf6c','06782765-b379-4494-a76e-1ee24a3f7a6e',73100,'7fff74fa802f2807e73336f6c4a70b3de73f16cf5f94f9a48fff5067eda2e6ea','text/plain; charset=utf-8',NULL,'report','"call_2acf2b1f9fef0253_0"',1,0,X'7FFF74FA802F2807E73336F6C4A70B3DE73F16CF5F94F9A48FFF5067EDA2E6EA','file:///artifacts',1.79821470757401728627e+09);
INSERT INTO "onceward_artifacts" VALUES('5e682aa5-5f4c-5413-92b9-56a16c2921ff','242fc8e4-b4f3-4fe9-8ed7-4bc95fd671d3',4,'0f4636c78f65d3639ece5a064b5ae753e3408614a14fb18ab4d7540d2c248543','image/png','receipt.png',NULL,'null',NULL,NULL,X'0F4636C78F65D3639ECE5A064B5AE753E3408614A14FB18AB4D7540D2C248543',NULL,1.79821470802000164986e+09);
CREATE TABLE onceward_chores (
	run_id VARCHAR(36) NOT NULL, 
	chore TEXT NOT NULL, 
	ref TEXT NOT NULL, 
	created_at FLOAT NOT NULL, 
	wake_at FLOAT NOT NULL, 
	CONSTRAINT onceward_chores_pk PRIMARY KEY (run_id, chore, ref)
);
INSERT INTO "onceward_chores" VALUES('242fc8e4-b4f3-4fe9-8ed7-4bc95fd671d3','spill','5e682aa5-5f4c-5413-92b9-56a16c2921ff',1.79821470802398467058e+09,1.79821471002398467061e+09);
CREATE TABLE onceward_chunks (
	artifact_id VARCHAR(36) NOT NULL, 
	number INTEGER NOT NULL, 
	data BLOB NOT NULL, 
	CONSTRAINT onceward_chunks_pk PRIMARY KEY (artifact_id, number)
);
INSERT INTO "onceward_chunks" VALUES('5e682aa5-5f4c-5413-92b9-56a16c2921ff',0,X'89504E47');
CREATE TABLE onceward_commands (
	id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	action TEXT NOT NULL, 
	owner TEXT, 
	"key" TEXT, 
	session_id VARCHAR(36), 
	run_id VARCHAR(36), 
	receipt TEXT, 
	created_at FLOAT NOT NULL, 
	CONSTRAINT onceward_commands_pk PRIMARY KEY (id)
);
INSERT INTO "onceward_commands" VALUES('4f5cfb22df9e6f44de32083120d750aa281228010f6292255d56412fd214135e','6d598d528aab021be6967c9c95b3e8d4f1d0b7d8059e935cc45bc347248f598d','turn','alice','first','ddb6e928-af76-5c37-8b29-4d1acc6a97c9','06782765-b379-4494-a76e-1ee24a3f7a6e','{"key":"first","run_id":"06782765-b379-4494-a76e-1ee24a3f7a6e","status":"accepted","session":"chat"}',1.79821470703799128534e+09);
INSERT INTO "onceward_commands" VALUES('6bee70ab88e0946c5907b1c0cc79c6a03edc34591f0c93cd22d85f5da68b9201','b92f71a50906c038256cab5a06debc1fe9aeb74e58e0215cc1b52b9f26be8a8d','turn','alice','refunder','f60e2749-86ff-561e-8720-153d4e710ae7','be51c621-f7a7-46ca-8d53-1945a28fbaea','{"key":"refunder","run_id":"be51c621-f7a7-46ca-8d53-1945a28fbaea","status":"accepted","session":"refunder"}',1.79821470706599354739e+09);
INSERT INTO "onceward_commands" VALUES('4a8771c629b43344fe3dd4fd62691b1248036ef9be8afef42d28bca2a531b34e','cafaef532cbddd7535278a8d6b11f06df9b823a926b2ce0edc58d2bac1a59780','turn','alice','mailer','91a7a11f-783b-5999-b083-67418b07121b','e215c218-2b88-4859-a69f-2d09aec7f099','{"key":"mailer","run_id":"e215c218-2b88-4859-a69f-2d09aec7f099","status":"accepted","session":"mailer"}',1.79821470707098245624e+09);
INSERT INTO "onceward_commands" VALUES('98d0c7ae9b4aea7d3f9f01ffa894145f028798a9902567dda3cf307ae137e40e','ec35895a055f2fa22c9454ba74c73d409fe10c09636d9ca9b068bb3d738a70fa','turn','alice','lead','d0f00e3e-b2ff-5da3-9d53-a7d224f5f59c','29ffce6e-c04b-4f65-991b-b997036d0135','{"key":"lead","run_id":"29ffce6e-c04b-4f65-991b-b997036d0135","status":"accepted","session":"lead"}',1.79821470707701730725e+09);
INSERT INTO "onceward_commands" VALUES('d640e26d7b4f18967cac2973431a211ed9797135bc25393c30d9c13a8564ced9','defcb82b3dcff355c4eaf7afc5a2bcc00bda8170914561f08c875876993659ea','turn','alice','planner','ec113dea-b7b4-5983-a4f0-4dc84599573b','36b71994-ddb6-44e6-9f58-a360ae9dffe6','{"key":"planner","run_id":"36b71994-ddb6-44e6-9f58-a360ae9dffe6","status":"accepted","session":"planner"}',1.79821470708200645445e+09);
INSERT INTO "onceward_commands" VALUES('9809667d081900361e52be15553838c9df30a086cb8860fbaffb32d1c339d40b','b2cb956e9932c9dc5bb5d9f61c9ccc1c4c01dc7e69394d50ac40de7ecdc01e22','tickets','alice','ticket','717fc467-ee4e-54a2-82ef-ee1ab1e06354',NULL,'{"key":"ticket","session":"board","ids":{"w":"5d7c4347-a76a-52ce-9694-9f19a7900b4a"},"runs":{"w":"528dbf7d-e6b4-5048-8eff-4bc61a4db744"},"tickets":[{"id":"5d7c4347-a76a-52ce-9694-9f19a7900b4a","session":"board","number":1,"kind":"work","parent_id":null,"depends_on":[],"contract":{"title":"Pay","objective":"It is paid.","constraints":[],"acceptance_criteria":[],"user_must_accept":false,"tools":[]},"status":"active","revision":3,"created_by":"user","closed_by":null,"reason":null,"assignment":{"run_id":"528dbf7d-e6b4-5048-8eff-4bc61a4db744","parent_id":null,"agent":"worker","workspace":null,"status":"pending","dispatch_key":"870f7ceeeeb4aa05b206b6d8bcb32386","spec_hash":"2dd0f46afc935612fa969eb6ad78f88fc50bbf40e91831321077c369d7c2478a","plan":{"revision":0,"sha256":null,"steps":[]},"questions":[],"submission":null},"submission":null,"question":null}]}',1.79821470711399173736e+09);
INSERT INTO "onceward_commands" VALUES('2f35ff1a3ca1d96c194cdff54da4c3392d48f2a26b362c64ef735389eaaf1492','2c1e3211a481dfb13ec8d98bef4a888835a15eae44d7dea1cd56b4d50a0954d0','script.start','alice','script','8fcfba98-dad4-522f-8e3b-e1ff6ab01f68','45485c1b-838f-4994-bfb9-be6f5acd3ced','{"key":"script","run_id":"45485c1b-838f-4994-bfb9-be6f5acd3ced","status":"accepted","script_id":"ac673ae4-9f95-43d8-b2e6-b8c99555e655","hash":"d9a1a25c18505ae336370d05f6a7040c16f413df125d73b5d8d6aa46633f5e3f","revision":1,"action":0}',1.79821470715398335459e+09);
INSERT INTO "onceward_commands" VALUES('3356f463944e33d568e221c90e2d905c68115bb1c72933ddcdb37f71dc7077b6','dad90d315304c7fa7b85d41602cdcdebc2b5fd7b338fa9340317ae6c17535b56','ticket work','alice','50e3cdfd5f37b2fb07cdea6bb7ad50d8113818c19e2b1d3a5012f97c5c5b04f6','afc8f2d6-6f99-5090-b6bf-662641104f6c','528dbf7d-e6b4-5048-8eff-4bc61a4db744','{"plan":{"revision":0,"sha256":null,"steps":[]},"question_id":null,"submission_id":"410e1a8f-7ae7-5b82-9436-b7b5d6eadc9f"}',1.79821470732598018651e+09);
INSERT INTO "onceward_commands" VALUES('fdb9038387bd842791d004db0df5188e9583ca94a73b7500a0baca06bc72684c','1e6fa080732b266ca73e3f66a888bc2001540e8e9a87a2c9a07edfcfc1e14621','turn','alice','stopped','ddb6e928-af76-5c37-8b29-4d1acc6a97c9','e86202da-6803-475c-8769-e5ddf44da0a9','{"key":"stopped","run_id":"e86202da-6803-475c-8769-e5ddf44da0a9","status":"accepted","session":"chat"}',1.79821470776600980754e+09);
INSERT INTO "onceward_commands" VALUES('4c36dd66b99822cebe28b5a044b4092cf168dbf931a1637f2e641213f03bc470','9b9ce04fb9dea9a8a61fefb92d6d509c8fc895286a6283d3215eb86f43642f70','stop','alice','5c1cd0d8760b46f0a56ed347d50da372','ddb6e928-af76-5c37-8b29-4d1acc6a97c9','e86202da-6803-475c-8769-e5ddf44da0a9','{"key":"5c1cd0d8760b46f0a56ed347d50da372","run_id":"e86202da-6803-475c-8769-e5ddf44da0a9","status":"accepted","stop_requested_at":"2026-12-25T16:05:07.789989Z"}',1.79821470777900505066e+09);
INSERT INTO "onceward_commands" VALUES('45f15880184fc0ae129c6851613af9b37e1a0a41af16510666ab336a5b08a0c3','20fc6d7968277edff03f7e84cc416adb3a75066cd1edaafecb7bb5cac5dc9aad','plan.approve','alice','plan','ec113dea-b7b4-5983-a4f0-4dc84599573b',NULL,'{"owner":"alice","planner":"planner","session":"planner","revision":2,"proposal":{"id":"ddcab071-4b90-4600-9bb0-65bb8681f3df","revision":1,"status":"approved","title":"Pay","steps":["Pay"],"digest":"6e558ff7ee03903cece9f09a8c270656663c3ae05d52466141ea5b763440cfa8","run_id":"36b71994-ddb6-44e6-9f58-a360ae9dffe6"},"execution":{"id":"afb588a6-4712-57b3-b7f1-391ac6c3b380","status":"awaiting_admission","run_id":"6cc1c04e-ff1a-543f-8dbf-f6dcce832bb0","grant":{"agent":"payer","tools":["pay"],"model":null,"limits":null,"language":null},"steps":[{"number":1,"text":"Pay","status":"pending","note":null}],"stopping":null,"reason":null,"unconfirmed":[]},"action":"approve","at":"2026-12-25T16:05:07.988016Z","by":null,"reason":null,"run_id":"6cc1c04e-ff1a-543f-8dbf-f6dcce832bb0"}',1.79821470798701047895e+09);
INSERT INTO "onceward_commands" VALUES('b9ce7dd3be6d5ea5fbfa047f8dd07a148f57ec22455f8fd8efd80c27c73c7850','ecd7d57f0e5fd15cea4f921a3ff709d23a291cd76d8f9fe474b0b94215055f09','turn','alice','queued','ddb6e928-af76-5c37-8b29-4d1acc6a97c9','242fc8e4-b4f3-4fe9-8ed7-4bc95fd671d3','{"key":"queued","run_id":"242fc8e4-b4f3-4fe9-8ed7-4bc95fd671d3","status":"accepted","session":"chat"}',1.79821470801698422435e+09);
CREATE TABLE onceward_cooldowns (
	model TEXT NOT NULL, 
	until FLOAT NOT NULL, 
	CONSTRAINT onceward_cooldowns_pk PRIMARY KEY (model)
);
CREATE TABLE onceward_delegate_packages (
	run_id VARCHAR(36) NOT NULL, 
	data TEXT NOT NULL, 
	CONSTRAINT onceward_delegate_packages_pk PRIMARY KEY (run_id)
);
INSERT INTO "onceward_delegate_packages" VALUES('528dbf7d-e6b4-5048-8eff-4bc61a4db744','{"schema_version":1,"child_id":"528dbf7d-e6b4-5048-8eff-4bc61a4db744","parent_id":null,"nonce":"870f7ceeeeb4aa05b206b6d8bcb32386","seed_sha256":"95a5c59fba59f8ba52eef7772b3bd270123a24208e02703a4a71b142ce6a4f23","directive_sha256":"3d42ab891f774c8e727078567f3876107a055ce55bf0cb0064198572a879a7d9","routes":["scripted:scripted"],"stop_reason":"completed","error":null,"counts":{"steps":1,"tool_calls":0},"usage":{"requests":1,"lost_requests":0,"tool_calls":0,"input_tokens":null,"output_tokens":null,"descendants":null},"blocks":[],"artifacts":[]}');
INSERT INTO "onceward_delegate_packages" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e','{"schema_version":1,"child_id":"046e912e-acc2-5b3e-82f6-a93c77a4946e","parent_id":"29ffce6e-c04b-4f65-991b-b997036d0135","nonce":"397d12aea133a5a6f77b4fd953447ad3","seed_sha256":"7086b69b01110f91d65d9e99a1fae2fff2783ea95ac070aa87b5575eb06573fd","directive_sha256":"f0a2903e0e3ce2cefa783a7fa7b2acdc19c5fb59fcba5dad6ca7ad669aaaf405","routes":["scripted:scripted","scripted:scripted"],"stop_reason":"completed","error":null,"counts":{"steps":2,"tool_calls":1},"usage":{"requests":2,"lost_requests":0,"tool_calls":1,"input_tokens":null,"output_tokens":null,"descendants":null},"blocks":[{"media_type":"text/plain; charset=utf-8","size":4,"sha256":"a4c3ed04a95a3da14a9d235c83d868bed7c0f45cf7f3faa751ee8f50598d2211"}],"artifacts":[]}');
CREATE TABLE onceward_delegate_verdicts (
	run_id VARCHAR(36) NOT NULL, 
	data TEXT NOT NULL, 
	CONSTRAINT onceward_delegate_verdicts_pk PRIMARY KEY (run_id)
);
INSERT INTO "onceward_delegate_verdicts" VALUES('528dbf7d-e6b4-5048-8eff-4bc61a4db744','{"schema_version":1,"child_id":"528dbf7d-e6b4-5048-8eff-4bc61a4db744","seed_sha256":"95a5c59fba59f8ba52eef7772b3bd270123a24208e02703a4a71b142ce6a4f23","observed_status":"completed","outcome":"committed","error":null,"evidence":[{"kind":"seed","id":"528dbf7d-e6b4-5048-8eff-4bc61a4db744"},{"kind":"journal","id":"528dbf7d-e6b4-5048-8eff-4bc61a4db744"},{"kind":"package","id":"528dbf7d-e6b4-5048-8eff-4bc61a4db744"}]}');
INSERT INTO "onceward_delegate_verdicts" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e','{"schema_version":1,"child_id":"046e912e-acc2-5b3e-82f6-a93c77a4946e","seed_sha256":"7086b69b01110f91d65d9e99a1fae2fff2783ea95ac070aa87b5575eb06573fd","observed_status":"completed","outcome":"committed","error":null,"evidence":[{"kind":"seed","id":"046e912e-acc2-5b3e-82f6-a93c77a4946e"},{"kind":"journal","id":"046e912e-acc2-5b3e-82f6-a93c77a4946e"},{"kind":"package","id":"046e912e-acc2-5b3e-82f6-a93c77a4946e"}]}');
CREATE TABLE onceward_delegates (
	run_id VARCHAR(36) NOT NULL, 
	session_id VARCHAR(36) NOT NULL, 
	data TEXT NOT NULL, 
	deadline FLOAT, 
	CONSTRAINT onceward_delegates_pk PRIMARY KEY (run_id)
);
INSERT INTO "onceward_delegates" VALUES('528dbf7d-e6b4-5048-8eff-4bc61a4db744','717fc467-ee4e-54a2-82ef-ee1ab1e06354','{"child_id":"528dbf7d-e6b4-5048-8eff-4bc61a4db744","parent_id":null,"nonce":"870f7ceeeeb4aa05b206b6d8bcb32386","seed_size":283,"seed_sha256":"95a5c59fba59f8ba52eef7772b3bd270123a24208e02703a4a71b142ce6a4f23","directive":{"agent":"worker","route":null,"model_source":null,"limits":null,"tools":[],"deadline":null,"depth":1},"directive_sha256":"3d42ab891f774c8e727078567f3876107a055ce55bf0cb0064198572a879a7d9"}',NULL);
INSERT INTO "onceward_delegates" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e','d0f00e3e-b2ff-5da3-9d53-a7d224f5f59c','{"child_id":"046e912e-acc2-5b3e-82f6-a93c77a4946e","parent_id":"29ffce6e-c04b-4f65-991b-b997036d0135","nonce":"397d12aea133a5a6f77b4fd953447ad3","seed_size":4,"seed_sha256":"7086b69b01110f91d65d9e99a1fae2fff2783ea95ac070aa87b5575eb06573fd","directive":{"agent":"payer","route":{"provider":"scripted","model":"scripted","context_window":null,"thinking":null,"inherited":false},"model_source":{"agent":"payer","run_id":"29ffce6e-c04b-4f65-991b-b997036d0135","session":"lead"},"limits":{"steps":24,"tool_calls":120,"seconds":900.0,"tokens":null,"spilled_bytes":67108864},"tools":null,"deadline":"2026-12-25T16:20:07.473998Z","depth":1},"directive_sha256":"f0a2903e0e3ce2cefa783a7fa7b2acdc19c5fb59fcba5dad6ca7ad669aaaf405"}',1.79821560747399806978e+09);
CREATE TABLE onceward_early_stops (
	run_id VARCHAR(36) NOT NULL, 
	owner TEXT NOT NULL, 
	data TEXT NOT NULL, 
	created_at FLOAT NOT NULL, 
	CONSTRAINT onceward_early_stops_pk PRIMARY KEY (run_id, owner)
);
CREATE TABLE onceward_events (
	run_id VARCHAR(36) NOT NULL, 
	seq INTEGER NOT NULL, 
	type TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	data TEXT NOT NULL, 
	CONSTRAINT onceward_events_pk PRIMARY KEY (run_id, seq)
);
INSERT INTO "onceward_events" VALUES('06782765-b379-4494-a76e-1ee24a3f7a6e',1,'session/created',1.79821470704998064038e+09,'{"session":"chat"}');
INSERT INTO "onceward_events" VALUES('06782765-b379-4494-a76e-1ee24a3f7a6e',2,'turn/start',1.79821470704998064038e+09,'{"agent":"reporter","message":{"role":"user","parts":[{"text":"Report.","opaque":null,"kind":"text"},{"artifact_id":"94f79390-b5e0-5f22-af4b-a58049982238","media_type":"image/png","name":"receipt.png","kind":"file"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('be51c621-f7a7-46ca-8d53-1945a28fbaea',1,'session/created',1.79821470706800508494e+09,'{"session":"refunder"}');
INSERT INTO "onceward_events" VALUES('be51c621-f7a7-46ca-8d53-1945a28fbaea',2,'turn/start',1.79821470706800508494e+09,'{"agent":"refunder","message":{"role":"user","parts":[{"text":"Go.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('e215c218-2b88-4859-a69f-2d09aec7f099',1,'session/created',1.79821470707299423215e+09,'{"session":"mailer"}');
INSERT INTO "onceward_events" VALUES('e215c218-2b88-4859-a69f-2d09aec7f099',2,'turn/start',1.79821470707299423215e+09,'{"agent":"mailer","message":{"role":"user","parts":[{"text":"Go.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('29ffce6e-c04b-4f65-991b-b997036d0135',1,'session/created',1.79821470707898879055e+09,'{"session":"lead"}');
INSERT INTO "onceward_events" VALUES('29ffce6e-c04b-4f65-991b-b997036d0135',2,'turn/start',1.79821470707898879055e+09,'{"agent":"lead","message":{"role":"user","parts":[{"text":"Go.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('36b71994-ddb6-44e6-9f58-a360ae9dffe6',1,'session/created',1.798214707084017992e+09,'{"session":"planner"}');
INSERT INTO "onceward_events" VALUES('36b71994-ddb6-44e6-9f58-a360ae9dffe6',2,'turn/start',1.798214707084017992e+09,'{"agent":"planner","message":{"role":"user","parts":[{"text":"Go.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('528dbf7d-e6b4-5048-8eff-4bc61a4db744',1,'session/created',1.79821470712400960922e+09,'{"session":"assignment:528dbf7d-e6b4-5048-8eff-4bc61a4db744"}');
INSERT INTO "onceward_events" VALUES('528dbf7d-e6b4-5048-8eff-4bc61a4db744',2,'turn/start',1.79821470712400960922e+09,'{"agent":"worker","message":{"role":"user","parts":[{"text":"{\"ticket\": \"5d7c4347-a76a-52ce-9694-9f19a7900b4a\", \"revision\": 2, \"contract\": {\"title\": \"Pay\", \"objective\": \"It is paid.\", \"constraints\": [], \"acceptance_criteria\": [], \"user_must_accept\": false, \"tools\": []}, \"workspace\": null, \"part_of\": null, \"dependencies\": [], \"feedback\": null}","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('45485c1b-838f-4994-bfb9-be6f5acd3ced',1,'session/created',1.79821470715901255603e+09,'{"session":"script:ac673ae4-9f95-43d8-b2e6-b8c99555e655"}');
INSERT INTO "onceward_events" VALUES('45485c1b-838f-4994-bfb9-be6f5acd3ced',2,'turn/start',1.79821470715901255603e+09,'{"agent":"@scripts","message":{"role":"user","parts":[{"text":"script","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('45485c1b-838f-4994-bfb9-be6f5acd3ced',3,'script/record',1.79821470716798448557e+09,'{"id":"3fbccc69-15d8-5cb0-ac7c-91cc9a09777c","kind":"start","action":0,"name":"script","value":"d9a1a25c18505ae336370d05f6a7040c16f413df125d73b5d8d6aa46633f5e3f","enterable":false,"by":null,"reason":null,"checksum":"0a900bd458a89953e0cce76875ffc6a82aec3cc7333da8997a25f258e69bd499"}');
INSERT INTO "onceward_events" VALUES('45485c1b-838f-4994-bfb9-be6f5acd3ced',4,'script/entered',1798214707.20001,'{"checkpoint":null,"replaying":0}');
INSERT INTO "onceward_events" VALUES('45485c1b-838f-4994-bfb9-be6f5acd3ced',5,'tool/call',1798214707.25002,'{"effect":"1.0","call_id":"action-1","tool":"pay","arguments":{}}');
INSERT INTO "onceward_events" VALUES('45485c1b-838f-4994-bfb9-be6f5acd3ced',6,'script/record',1798214707.25002,'{"id":"baa14c93-3728-5240-a661-5638f44db8ed","kind":"marker","action":1,"name":"pay","value":null,"enterable":false,"by":null,"reason":null,"checksum":"faeb06d2ee58473e3e7497df2148ed5159a5acc9a5508465f1914bd08e42909d"}');
INSERT INTO "onceward_events" VALUES('45485c1b-838f-4994-bfb9-be6f5acd3ced',7,'tool/admitted',1798214707.25002,'{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO "onceward_events" VALUES('45485c1b-838f-4994-bfb9-be6f5acd3ced',8,'tool/result',1.79821470725601458549e+09,'{"effect":"1.0","call_id":"action-1","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false}');
INSERT INTO "onceward_events" VALUES('45485c1b-838f-4994-bfb9-be6f5acd3ced',9,'script/record',1.79821470725601458549e+09,'{"id":"dedb30a3-7508-5a24-88c9-a86cbd57c163","kind":"receipt","action":1,"name":"pay","value":null,"enterable":false,"by":null,"reason":null,"checksum":"52fd4aa75aa6e5cfef938e38a7eb77a9419902714f68fe21ed1cb10f46d7c372"}');
INSERT INTO "onceward_events" VALUES('45485c1b-838f-4994-bfb9-be6f5acd3ced',10,'script/record',1.79821470725899195666e+09,'{"id":"faf24a72-0c03-5037-b1fb-da1f62318053","kind":"checkpoint","action":1,"name":"paid","value":1,"enterable":false,"by":null,"reason":null,"checksum":"f9602b8bc388d685e28adbf8835b31c4cc0556b5fc46c358a2dcfb8d1fa90e75"}');
INSERT INTO "onceward_events" VALUES('45485c1b-838f-4994-bfb9-be6f5acd3ced',11,'script/record',1.79821470726599240298e+09,'{"id":"1c323a28-d781-5375-a13b-04abd090f1e8","kind":"result","action":1,"name":null,"value":"97810cb6-efd5-5853-9f0e-a30339b9b5f6","enterable":false,"by":null,"reason":null,"checksum":"f082fce899067eac4f5a3395a650ba104c104e18befc01427b83df587ee870ce"}');
INSERT INTO "onceward_events" VALUES('45485c1b-838f-4994-bfb9-be6f5acd3ced',12,'turn/end',1.79821470726599240298e+09,'{"outcome":"completed","text":null,"output":7,"error":null}');
INSERT INTO "onceward_events" VALUES('528dbf7d-e6b4-5048-8eff-4bc61a4db744',3,'step/start',1.79821470731600236889e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('528dbf7d-e6b4-5048-8eff-4bc61a4db744',4,'model/request',1.79821470731600236889e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('528dbf7d-e6b4-5048-8eff-4bc61a4db744',5,'assistant/message',1.79821470732300281525e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"submit_work","arguments":{"summary":"Paid.","evidence":["A receipt."]},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call"}');
INSERT INTO "onceward_events" VALUES('528dbf7d-e6b4-5048-8eff-4bc61a4db744',6,'tool/call',1.79821470732300281525e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"submit_work","arguments":{"summary":"Paid.","evidence":["A receipt."]}}');
INSERT INTO "onceward_events" VALUES('528dbf7d-e6b4-5048-8eff-4bc61a4db744',7,'tool/result',1.79821470733499240877e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"submit_work","status":"ok","content":"{\"submission\":\"410e1a8f-7ae7-5b82-9436-b7b5d6eadc9f\"}","source":"tool","media_type":"application/json","code":null,"artifact_id":null,"ends_turn":true}');
INSERT INTO "onceward_events" VALUES('528dbf7d-e6b4-5048-8eff-4bc61a4db744',8,'turn/end',1.79821470733700394632e+09,'{"outcome":"completed","text":"","output":null,"error":null}');
INSERT INTO "onceward_events" VALUES('36b71994-ddb6-44e6-9f58-a360ae9dffe6',3,'step/start',1.79821470736601209637e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('36b71994-ddb6-44e6-9f58-a360ae9dffe6',4,'model/request',1.79821470736601209637e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('36b71994-ddb6-44e6-9f58-a360ae9dffe6',5,'assistant/message',1.79821470736898922923e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"propose_plan","arguments":{"title":"Pay","steps":["Pay"]},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call"}');
INSERT INTO "onceward_events" VALUES('36b71994-ddb6-44e6-9f58-a360ae9dffe6',6,'tool/call',1.79821470736898922923e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"propose_plan","arguments":{"title":"Pay","steps":["Pay"]}}');
INSERT INTO "onceward_events" VALUES('36b71994-ddb6-44e6-9f58-a360ae9dffe6',7,'tool/result',1.79821470738001322744e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"propose_plan","status":"ok","content":"{\"proposal_id\":\"ddcab071-4b90-4600-9bb0-65bb8681f3df\",\"revision\":1,\"status\":\"pending\"}","source":"tool","media_type":"application/json","code":null,"artifact_id":null,"ends_turn":true}');
INSERT INTO "onceward_events" VALUES('36b71994-ddb6-44e6-9f58-a360ae9dffe6',8,'turn/end',1.79821470738299036022e+09,'{"outcome":"completed","text":"","output":null,"error":null}');
INSERT INTO "onceward_events" VALUES('29ffce6e-c04b-4f65-991b-b997036d0135',3,'step/start',1.7982147073930084706e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('29ffce6e-c04b-4f65-991b-b997036d0135',4,'model/request',1.7982147073930084706e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('29ffce6e-c04b-4f65-991b-b997036d0135',5,'assistant/message',1.79821470747399783131e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"payer","arguments":{"task":"Pay."},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call"}');
INSERT INTO "onceward_events" VALUES('29ffce6e-c04b-4f65-991b-b997036d0135',6,'tool/call',1.79821470747399783131e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"payer","arguments":{"task":"Pay."}}');
INSERT INTO "onceward_events" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e',1,'session/created',1.79821470748401594156e+09,'{"session":"delegate:046e912e-acc2-5b3e-82f6-a93c77a4946e"}');
INSERT INTO "onceward_events" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e',2,'turn/start',1.79821470748401594156e+09,'{"agent":"payer","message":{"role":"user","parts":[{"text":"Pay.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('29ffce6e-c04b-4f65-991b-b997036d0135',7,'wait/start',1.79821470748799896238e+09,'{"id":"w7","kind":"child","effect":"1.0","data":{"child_id":"046e912e-acc2-5b3e-82f6-a93c77a4946e","agent":"payer"},"seconds":null,"outlasts_stop":true}');
INSERT INTO "onceward_events" VALUES('e215c218-2b88-4859-a69f-2d09aec7f099',3,'step/start',1.79821470750598311422e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('e215c218-2b88-4859-a69f-2d09aec7f099',4,'model/request',1.79821470750598311422e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('e215c218-2b88-4859-a69f-2d09aec7f099',5,'assistant/message',1.79821470751801276211e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"email","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call"}');
INSERT INTO "onceward_events" VALUES('e215c218-2b88-4859-a69f-2d09aec7f099',6,'tool/call',1.79821470751801276211e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"email","arguments":{}}');
INSERT INTO "onceward_events" VALUES('e215c218-2b88-4859-a69f-2d09aec7f099',7,'tool/admitted',1.79821470751801276211e+09,'{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO "onceward_events" VALUES('e215c218-2b88-4859-a69f-2d09aec7f099',8,'effect/unknown',1.7982147075339853764e+09,'{"effect":"1.0","attempt":1,"cause":"exception","detail":"ConnectionError"}');
INSERT INTO "onceward_events" VALUES('e215c218-2b88-4859-a69f-2d09aec7f099',9,'run/held',1.7982147075339853764e+09,'{"effect":"1.0","attempt":1,"reason":"no_reconciler","detail":""}');
INSERT INTO "onceward_events" VALUES('be51c621-f7a7-46ca-8d53-1945a28fbaea',3,'step/start',1.79821470753901457785e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('be51c621-f7a7-46ca-8d53-1945a28fbaea',4,'model/request',1.79821470753901457785e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('be51c621-f7a7-46ca-8d53-1945a28fbaea',5,'assistant/message',1.79821470754999828333e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"refund","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call"}');
INSERT INTO "onceward_events" VALUES('be51c621-f7a7-46ca-8d53-1945a28fbaea',6,'tool/call',1.79821470754999828333e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"refund","arguments":{}}');
INSERT INTO "onceward_events" VALUES('be51c621-f7a7-46ca-8d53-1945a28fbaea',7,'wait/start',1.79821470754999828333e+09,'{"id":"w7","kind":"approval","effect":"1.0","data":{"tool":"refund","arguments":{}},"seconds":null,"outlasts_stop":false}');
INSERT INTO "onceward_events" VALUES('06782765-b379-4494-a76e-1ee24a3f7a6e',3,'step/start',1.79821470756001615528e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('06782765-b379-4494-a76e-1ee24a3f7a6e',4,'model/request',1.79821470756001615528e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('06782765-b379-4494-a76e-1ee24a3f7a6e',5,'assistant/message',1.79821470756999397281e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"report","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call"}');
INSERT INTO "onceward_events" VALUES('06782765-b379-4494-a76e-1ee24a3f7a6e',6,'tool/call',1.79821470756999397281e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"report","arguments":{}}');
INSERT INTO "onceward_events" VALUES('06782765-b379-4494-a76e-1ee24a3f7a6e',7,'tool/admitted',1.79821470756999397281e+09,'{"effect":"1.0","attempt":1,"epoch":1,"recovery":"read_only"}');
INSERT INTO "onceward_events" VALUES('06782765-b379-4494-a76e-1ee24a3f7a6e',8,'tool/result',1.79821470757301139827e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"report","status":"ok","content":"[This result is stored as artifact 2a9806d5-7521-5647-b093-700b45a0bf6c: 73100 bytes of text/plain; charset=utf-8, SHA-256 7fff74fa802f2807e73336f6c4a70b3de73f16cf5f94f9a48fff5067eda2e6ea. Use read_artifact to read it.]\n[Preview]\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with \n[End of preview. The result goes on.]","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":"2a9806d5-7521-5647-b093-700b45a0bf6c","ends_turn":false}');
INSERT INTO "onceward_events" VALUES('06782765-b379-4494-a76e-1ee24a3f7a6e',9,'step/start',1.79821470757301139827e+09,'{"step":2}');
INSERT INTO "onceward_events" VALUES('06782765-b379-4494-a76e-1ee24a3f7a6e',10,'model/request',1.79821470757301139827e+09,'{"effect":"2","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('06782765-b379-4494-a76e-1ee24a3f7a6e',11,'assistant/message',1.79821470758198356625e+09,'{"effect":"2","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop"}');
INSERT INTO "onceward_events" VALUES('06782765-b379-4494-a76e-1ee24a3f7a6e',12,'turn/end',1.79821470758198356625e+09,'{"outcome":"completed","text":"done","output":null,"error":null}');
INSERT INTO "onceward_events" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e',3,'step/start',1.79821470762100958824e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e',4,'model/request',1.79821470762100958824e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e',5,'assistant/message',1.798214707627004385e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call"}');
INSERT INTO "onceward_events" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e',6,'tool/call',1.798214707627004385e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{}}');
INSERT INTO "onceward_events" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e',7,'tool/admitted',1.798214707627004385e+09,'{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO "onceward_events" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e',8,'tool/result',1.79821470763098740577e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false}');
INSERT INTO "onceward_events" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e',9,'step/start',1.79821470763098740577e+09,'{"step":2}');
INSERT INTO "onceward_events" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e',10,'model/request',1.79821470763098740577e+09,'{"effect":"2","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e',11,'assistant/message',1.79821470763899374008e+09,'{"effect":"2","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop"}');
INSERT INTO "onceward_events" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e',12,'turn/end',1.79821470763899374008e+09,'{"outcome":"completed","text":"done","output":null,"error":null}');
INSERT INTO "onceward_events" VALUES('29ffce6e-c04b-4f65-991b-b997036d0135',8,'wait/end',1.79821470769801592826e+09,'{"id":"w7","outcome":"answered","value":null,"by":null,"reason":null}');
INSERT INTO "onceward_events" VALUES('29ffce6e-c04b-4f65-991b-b997036d0135',9,'tool/result',1.79821470770799374575e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"payer","status":"ok","content":"done","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false}');
INSERT INTO "onceward_events" VALUES('29ffce6e-c04b-4f65-991b-b997036d0135',10,'step/start',1.79821470771298265456e+09,'{"step":2}');
INSERT INTO "onceward_events" VALUES('29ffce6e-c04b-4f65-991b-b997036d0135',11,'model/request',1.79821470771298265456e+09,'{"effect":"2","attempt":1,"epoch":2,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('29ffce6e-c04b-4f65-991b-b997036d0135',12,'assistant/message',1.79821470771801185609e+09,'{"effect":"2","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop"}');
INSERT INTO "onceward_events" VALUES('29ffce6e-c04b-4f65-991b-b997036d0135',13,'turn/end',1.79821470771801185609e+09,'{"outcome":"completed","text":"done","output":null,"error":null}');
INSERT INTO "onceward_events" VALUES('e86202da-6803-475c-8769-e5ddf44da0a9',1,'turn/start',1.7982147077720046043e+09,'{"agent":"payer","message":{"role":"user","parts":[{"text":"Never mind.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('e86202da-6803-475c-8769-e5ddf44da0a9',2,'run/stop-requested',1.79821470779099464414e+09,'{"by":null,"reason":null}');
INSERT INTO "onceward_events" VALUES('e86202da-6803-475c-8769-e5ddf44da0a9',3,'step/start',1.79821470796299123762e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('e86202da-6803-475c-8769-e5ddf44da0a9',4,'model/effect-not-started',1.79821470796299123762e+09,'{"effect":"1","reason":"fenced"}');
INSERT INTO "onceward_events" VALUES('e86202da-6803-475c-8769-e5ddf44da0a9',5,'turn/end',1.79821470796299123762e+09,'{"outcome":"interrupted","text":null,"output":null,"error":null}');
INSERT INTO "onceward_events" VALUES('6cc1c04e-ff1a-543f-8dbf-f6dcce832bb0',1,'turn/start',1.79821470800700640674e+09,'{"agent":"payer","message":{"role":"user","parts":[{"text":"This plan has been approved.\n\n","opaque":null,"kind":"text"},{"text":"{\n \"title\": \"Pay\",\n \"steps\": {\n  \"1\": \"Pay\"\n }\n}","opaque":null,"kind":"text"},{"text":"\n\nCarry out only these steps. Call report_step as you start and finish each. The plan is complete only when every step is reported as done or skipped.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('242fc8e4-b4f3-4fe9-8ed7-4bc95fd671d3',1,'turn/start',1.79821470802000164986e+09,'{"agent":"payer","message":{"role":"user","parts":[{"text":"Pay.","opaque":null,"kind":"text"},{"artifact_id":"5e682aa5-5f4c-5413-92b9-56a16c2921ff","media_type":"image/png","name":"receipt.png","kind":"file"}],"partial":false,"opaque":null,"version":1}}');
CREATE TABLE onceward_plan_revisions (
	plan_id VARCHAR(36) NOT NULL, 
	revision INTEGER NOT NULL, 
	session_id VARCHAR(36) NOT NULL, 
	base INTEGER NOT NULL, 
	made VARCHAR(36), 
	action TEXT NOT NULL, 
	data TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	CONSTRAINT onceward_plan_revisions_pk PRIMARY KEY (plan_id, revision)
);
INSERT INTO "onceward_plan_revisions" VALUES('175dccd6-a472-505d-9a6e-0dcd1a93f5c0',1,'ec113dea-b7b4-5983-a4f0-4dc84599573b',1,'ddcab071-4b90-4600-9bb0-65bb8681f3df','propose','{"expected":null,"run_id":"36b71994-ddb6-44e6-9f58-a360ae9dffe6","by":null,"reason":null,"proposal_id":"ddcab071-4b90-4600-9bb0-65bb8681f3df","title":"Pay","steps":["Pay"]}',1.79821470736999511723e+09);
INSERT INTO "onceward_plan_revisions" VALUES('175dccd6-a472-505d-9a6e-0dcd1a93f5c0',2,'ec113dea-b7b4-5983-a4f0-4dc84599573b',1,'afb588a6-4712-57b3-b7f1-391ac6c3b380','approve','{"expected":1,"run_id":"6cc1c04e-ff1a-543f-8dbf-f6dcce832bb0","by":null,"reason":null,"proposal_id":"ddcab071-4b90-4600-9bb0-65bb8681f3df","execution_id":"afb588a6-4712-57b3-b7f1-391ac6c3b380","grant":{"agent":"payer","tools":["pay"],"model":null,"limits":null,"language":null}}',1.79821470798801589011e+09);
CREATE TABLE onceward_plans (
	id VARCHAR(36) NOT NULL, 
	session_id VARCHAR(36) NOT NULL, 
	owner TEXT NOT NULL, 
	planner TEXT NOT NULL, 
	session TEXT NOT NULL, 
	snapshot TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	pending_since FLOAT, 
	CONSTRAINT onceward_plans_pk PRIMARY KEY (id)
);
INSERT INTO "onceward_plans" VALUES('175dccd6-a472-505d-9a6e-0dcd1a93f5c0','ec113dea-b7b4-5983-a4f0-4dc84599573b','alice','planner','planner','{"owner":"alice","planner":"planner","session":"planner","revision":2,"proposal":{"id":"ddcab071-4b90-4600-9bb0-65bb8681f3df","revision":1,"status":"approved","title":"Pay","steps":["Pay"],"digest":"6e558ff7ee03903cece9f09a8c270656663c3ae05d52466141ea5b763440cfa8","run_id":"36b71994-ddb6-44e6-9f58-a360ae9dffe6"},"execution":{"id":"afb588a6-4712-57b3-b7f1-391ac6c3b380","status":"awaiting_admission","run_id":"6cc1c04e-ff1a-543f-8dbf-f6dcce832bb0","grant":{"agent":"payer","tools":["pay"],"model":null,"limits":null,"language":null},"steps":[{"number":1,"text":"Pay","status":"pending","note":null}],"stopping":null,"reason":null,"unconfirmed":[]},"action":"approve","at":"2026-12-25T16:05:07.988016Z","by":null,"reason":null,"run_id":"6cc1c04e-ff1a-543f-8dbf-f6dcce832bb0"}','{"metadata":{},"limits":null,"trace":{},"details":{}}',NULL);
CREATE TABLE onceward_refusals (
	id VARCHAR(36) NOT NULL, 
	at FLOAT NOT NULL, 
	action TEXT NOT NULL, 
	owner TEXT, 
	"key" TEXT, 
	run_id TEXT, 
	code TEXT NOT NULL, 
	message TEXT NOT NULL, 
	CONSTRAINT onceward_refusals_pk PRIMARY KEY (id)
);
CREATE TABLE onceward_runs (
	id VARCHAR(36) NOT NULL, 
	owner TEXT NOT NULL, 
	session TEXT NOT NULL, 
	session_id VARCHAR(36) NOT NULL, 
	position INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	agent TEXT NOT NULL, 
	parent_id VARCHAR(36), 
	spec TEXT NOT NULL, 
	config TEXT, 
	status TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	seq INTEGER NOT NULL, 
	epoch INTEGER NOT NULL, 
	claim TEXT, 
	worker TEXT, 
	takeovers INTEGER NOT NULL, 
	lease_until FLOAT, 
	wake_at FLOAT, 
	parked BOOLEAN NOT NULL, 
	lacking TEXT, 
	requests INTEGER NOT NULL, 
	lost_requests INTEGER NOT NULL, 
	tool_calls INTEGER NOT NULL, 
	input_tokens BIGINT, 
	output_tokens BIGINT, 
	active_seconds DOUBLE NOT NULL, 
	spilled_bytes BIGINT NOT NULL, 
	message_bytes BIGINT NOT NULL, 
	created_at FLOAT NOT NULL, 
	stop_requested_at FLOAT, 
	ended_at FLOAT, 
	CONSTRAINT onceward_runs_pk PRIMARY KEY (id), 
	CONSTRAINT onceward_runs_ended_ck CHECK ((ended_at IS NOT NULL) = (status IN ('completed', 'failed', 'cancelled'))), 
	CONSTRAINT onceward_runs_session_id_position_uq UNIQUE (session_id, position)
);
INSERT INTO "onceward_runs" VALUES('06782765-b379-4494-a76e-1ee24a3f7a6e','alice','chat','ddb6e928-af76-5c37-8b29-4d1acc6a97c9',1,'turn','reporter',NULL,'{"metadata":{"n":1},"limits":null,"trace":{},"details":{}}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email"],"model":"scripted:scripted","model_by_name":false,"instructions":"","model_settings":{},"output_schema":null,"history":{"turns":50,"tokens":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false}','completed',4,12,1,'6cc1aa676639606b','node-2',0,NULL,NULL,0,NULL,2,0,1,NULL,NULL,3.3491800058982335031e-04,73104,3644,1.79821470704998064038e+09,NULL,1.79821470758198356625e+09);
INSERT INTO "onceward_runs" VALUES('be51c621-f7a7-46ca-8d53-1945a28fbaea','alice','refunder','f60e2749-86ff-561e-8720-153d4e710ae7',1,'turn','refunder',NULL,'{"metadata":{},"limits":null,"trace":{},"details":{}}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email"],"model":"scripted:scripted","model_by_name":false,"instructions":"","model_settings":{},"output_schema":null,"history":{"turns":50,"tokens":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false}','waiting',2,7,1,'a442ee5fea4f6b77','node-2',0,NULL,NULL,0,NULL,1,0,0,NULL,NULL,9.64900027611292898654e-06,0,444,1.79821470706800508494e+09,NULL,NULL);
INSERT INTO "onceward_runs" VALUES('e215c218-2b88-4859-a69f-2d09aec7f099','alice','mailer','91a7a11f-783b-5999-b083-67418b07121b',1,'turn','mailer',NULL,'{"metadata":{},"limits":null,"trace":{},"details":{}}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email"],"model":"scripted:scripted","model_by_name":false,"instructions":"","model_settings":{},"output_schema":null,"history":{"turns":50,"tokens":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false}','reconciling',4,9,2,'068d3862ae03f794','node-2',0,NULL,1.79821470875100278847e+09,0,NULL,1,0,1,NULL,NULL,0.000861352000356419,0,441,1.79821470707299423215e+09,NULL,NULL);
INSERT INTO "onceward_runs" VALUES('29ffce6e-c04b-4f65-991b-b997036d0135','alice','lead','d0f00e3e-b2ff-5da3-9d53-a7d224f5f59c',1,'turn','lead',NULL,'{"metadata":{},"limits":null,"trace":{},"details":{}}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","payer"],"model":"scripted:scripted","model_by_name":false,"instructions":"","model_settings":{},"output_schema":null,"history":{"turns":50,"tokens":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false}','completed',10,13,2,'e1dd0acdcb741b44','node-2',0,NULL,NULL,0,NULL,2,0,0,NULL,NULL,2.36149990087142214179e-05,0,901,1.79821470707898879055e+09,NULL,1.79821470771700596814e+09);
INSERT INTO "onceward_runs" VALUES('36b71994-ddb6-44e6-9f58-a360ae9dffe6','alice','planner','ec113dea-b7b4-5983-a4f0-4dc84599573b',1,'turn','planner',NULL,'{"metadata":{},"limits":null,"trace":{},"details":{}}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email","propose_plan"],"model":"scripted:scripted","model_by_name":false,"instructions":"","model_settings":{},"output_schema":null,"history":{"turns":50,"tokens":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false}','completed',4,8,1,'ccba8849e60526bd','node-2',0,NULL,NULL,0,NULL,1,0,0,NULL,NULL,9.92900004348484799265e-06,0,771,1.798214707084017992e+09,NULL,1.79821470738198471066e+09);
INSERT INTO "onceward_runs" VALUES('528dbf7d-e6b4-5048-8eff-4bc61a4db744','alice','assignment:528dbf7d-e6b4-5048-8eff-4bc61a4db744','afc8f2d6-6f99-5090-b6bf-662641104f6c',1,'assignment','worker',NULL,'{"metadata":{"ticket":{"id":"5d7c4347-a76a-52ce-9694-9f19a7900b4a","session":"board","workspace":null}},"limits":null,"trace":{},"details":{"orders":{"nonce":"870f7ceeeeb4aa05b206b6d8bcb32386","directive_text":"{\"agent\":\"worker\",\"route\":null,\"model_source\":null,\"limits\":null,\"tools\":[],\"deadline\":null,\"depth\":1}","wait_id":null,"ticket_id":"5d7c4347-a76a-52ce-9694-9f19a7900b4a"}}}','{"limits":{"steps":24,"tool_calls":120,"seconds":900.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","read_work_plan","update_work_plan","ask_question","submit_work"],"model":"scripted:scripted","model_by_name":false,"instructions":"You are working on one ticket. The first message is its packet, in JSON. Meet the contract''s objective and acceptance criteria, within its constraints. Keep your steps with update_work_plan, use ask_question if you cannot go on, and finish by calling submit_work.","model_settings":{},"output_schema":null,"history":{"turns":0,"tokens":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false}','completed',9,8,1,'1109b0d1d254ffb9','node-2',0,NULL,NULL,0,NULL,1,0,0,NULL,NULL,1.04689997897367e-05,0,1055,1.79821470712400960922e+09,NULL,1.79821470733599805833e+09);
INSERT INTO "onceward_runs" VALUES('45485c1b-838f-4994-bfb9-be6f5acd3ced','alice','script:ac673ae4-9f95-43d8-b2e6-b8c99555e655','8fcfba98-dad4-522f-8e3b-e1ff6ab01f68',1,'script','@scripts',NULL,'{"metadata":{"script_id":"ac673ae4-9f95-43d8-b2e6-b8c99555e655","target":"till"},"limits":null,"trace":{},"details":{"script_id":"ac673ae4-9f95-43d8-b2e6-b8c99555e655","name":"script","hash":"d9a1a25c18505ae336370d05f6a7040c16f413df125d73b5d8d6aa46633f5e3f","target":"till","permissions":["pay"],"restart":"checkpoint"}}','{"limits":{"steps":null,"tool_calls":10000,"seconds":600.0,"tokens":null,"spilled_bytes":67108864},"tools":["pay"],"model":"","model_by_name":false,"instructions":"","model_settings":{},"output_schema":null,"history":{"turns":50,"tokens":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false}','completed',8,12,1,'bdade553ce6f1819','node-2',0,NULL,NULL,0,NULL,0,0,1,NULL,NULL,4.32491450001180055551e-02,1,331,1.79821470715800666804e+09,NULL,1.79821470726599240298e+09);
INSERT INTO "onceward_runs" VALUES('046e912e-acc2-5b3e-82f6-a93c77a4946e','alice','delegate:046e912e-acc2-5b3e-82f6-a93c77a4946e','e3fb7d23-0b26-593a-a484-f92a2d23b08c',1,'delegate','payer','29ffce6e-c04b-4f65-991b-b997036d0135','{"metadata":{},"limits":{"steps":24,"tool_calls":120,"seconds":900.0,"tokens":null,"spilled_bytes":67108864},"trace":{},"details":{"orders":{"nonce":"397d12aea133a5a6f77b4fd953447ad3","directive_text":"{\"agent\":\"payer\",\"route\":{\"provider\":\"scripted\",\"model\":\"scripted\",\"context_window\":null,\"thinking\":null,\"inherited\":false},\"model_source\":{\"agent\":\"payer\",\"run_id\":\"29ffce6e-c04b-4f65-991b-b997036d0135\",\"session\":\"lead\"},\"limits\":{\"steps\":24,\"tool_calls\":120,\"seconds\":900.0,\"tokens\":null,\"spilled_bytes\":67108864},\"tools\":null,\"deadline\":\"2026-12-25T16:20:07.473998Z\",\"depth\":1}","wait_id":"w7","ticket_id":null}}}','{"limits":{"steps":24,"tool_calls":120,"seconds":900.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email"],"model":"scripted:scripted","model_by_name":false,"instructions":"","model_settings":{},"output_schema":null,"history":{"turns":0,"tokens":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false}','completed',4,12,1,'89d918799f95c800','node-2',0,NULL,NULL,0,NULL,2,0,1,NULL,NULL,2.04093999946053372696e-03,0,886,1798214707.48301,NULL,1.79821470763899374008e+09);
INSERT INTO "onceward_runs" VALUES('e86202da-6803-475c-8769-e5ddf44da0a9','alice','chat','ddb6e928-af76-5c37-8b29-4d1acc6a97c9',2,'turn','payer',NULL,'{"metadata":{},"limits":null,"trace":{},"details":{}}',NULL,'cancelled',2,5,0,NULL,NULL,0,NULL,NULL,0,NULL,0,0,0,NULL,NULL,0.0,0,146,1.79821470777099871635e+09,1.79821470778998875614e+09,1.79821470796299123762e+09);
INSERT INTO "onceward_runs" VALUES('6cc1c04e-ff1a-543f-8dbf-f6dcce832bb0','alice','planner','ec113dea-b7b4-5983-a4f0-4dc84599573b',2,'plan','payer',NULL,'{"metadata":{},"limits":null,"trace":{},"details":{"planner":"planner","grant":{"agent":"payer","tools":["pay"],"model":null,"limits":null,"language":null},"unconfirmed":[]}}',NULL,'queued',0,1,0,NULL,NULL,0,NULL,1.79821471000700640677e+09,0,NULL,0,0,0,NULL,NULL,0.0,0,462,1.79821470800700640674e+09,NULL,NULL);
INSERT INTO "onceward_runs" VALUES('242fc8e4-b4f3-4fe9-8ed7-4bc95fd671d3','alice','chat','ddb6e928-af76-5c37-8b29-4d1acc6a97c9',3,'turn','payer',NULL,'{"metadata":{},"limits":null,"trace":{},"details":{}}',NULL,'queued',0,1,0,NULL,NULL,0,NULL,1.79821471001899576194e+09,0,NULL,0,0,0,NULL,NULL,0.0,4,254,1.79821470801899576186e+09,NULL,NULL);
CREATE TABLE onceward_script_programs (
	script_id VARCHAR(36) NOT NULL, 
	run_id VARCHAR(36) NOT NULL, 
	program TEXT NOT NULL, 
	CONSTRAINT onceward_script_programs_pk PRIMARY KEY (script_id)
);
INSERT INTO "onceward_script_programs" VALUES('ac673ae4-9f95-43d8-b2e6-b8c99555e655','45485c1b-838f-4994-bfb9-be6f5acd3ced','{"name":"script","language":"python","source":"def main(ctx, inputs):\n    ctx.call(''pay'')\n    ctx.checkpoint(''paid'', 1)\n    return 7\n","entry":"main","inputs":{},"target":"till","permissions":["pay"],"restart":"checkpoint","limits":null}');
CREATE TABLE onceward_script_targets (
	run_id VARCHAR(36) NOT NULL, 
	target TEXT NOT NULL, 
	held BOOLEAN NOT NULL, 
	wait_id TEXT, 
	created_at FLOAT NOT NULL, 
	CONSTRAINT onceward_script_targets_pk PRIMARY KEY (run_id)
);
CREATE TABLE onceward_sessions (
	id VARCHAR(36) NOT NULL, 
	owner TEXT NOT NULL, 
	name TEXT NOT NULL, 
	accepted INTEGER NOT NULL, 
	head INTEGER NOT NULL, 
	CONSTRAINT onceward_sessions_pk PRIMARY KEY (id)
);
INSERT INTO "onceward_sessions" VALUES('ddb6e928-af76-5c37-8b29-4d1acc6a97c9','alice','chat',3,3);
INSERT INTO "onceward_sessions" VALUES('f60e2749-86ff-561e-8720-153d4e710ae7','alice','refunder',1,1);
INSERT INTO "onceward_sessions" VALUES('91a7a11f-783b-5999-b083-67418b07121b','alice','mailer',1,1);
INSERT INTO "onceward_sessions" VALUES('d0f00e3e-b2ff-5da3-9d53-a7d224f5f59c','alice','lead',1,2);
INSERT INTO "onceward_sessions" VALUES('ec113dea-b7b4-5983-a4f0-4dc84599573b','alice','planner',2,2);
INSERT INTO "onceward_sessions" VALUES('afc8f2d6-6f99-5090-b6bf-662641104f6c','alice','assignment:528dbf7d-e6b4-5048-8eff-4bc61a4db744',1,2);
INSERT INTO "onceward_sessions" VALUES('8fcfba98-dad4-522f-8e3b-e1ff6ab01f68','alice','script:ac673ae4-9f95-43d8-b2e6-b8c99555e655',1,2);
INSERT INTO "onceward_sessions" VALUES('e3fb7d23-0b26-593a-a484-f92a2d23b08c','alice','delegate:046e912e-acc2-5b3e-82f6-a93c77a4946e',1,2);
CREATE TABLE onceward_ticket_changes (
	ticket_id VARCHAR(36) NOT NULL, 
	revision INTEGER NOT NULL, 
	session_id VARCHAR(36) NOT NULL, 
	data TEXT NOT NULL, 
	CONSTRAINT onceward_ticket_changes_pk PRIMARY KEY (ticket_id, revision)
);
INSERT INTO "onceward_ticket_changes" VALUES('5d7c4347-a76a-52ce-9694-9f19a7900b4a',1,'717fc467-ee4e-54a2-82ef-ee1ab1e06354','{"revision":1,"at":"2026-12-25T16:05:07.130004Z","action":"create","status":"draft","principal":"user","by":null,"reason":null,"run_id":null}');
INSERT INTO "onceward_ticket_changes" VALUES('5d7c4347-a76a-52ce-9694-9f19a7900b4a',2,'717fc467-ee4e-54a2-82ef-ee1ab1e06354','{"revision":2,"at":"2026-12-25T16:05:07.130004Z","action":"ready","status":"ready","principal":"user","by":null,"reason":null,"run_id":null}');
INSERT INTO "onceward_ticket_changes" VALUES('5d7c4347-a76a-52ce-9694-9f19a7900b4a',3,'717fc467-ee4e-54a2-82ef-ee1ab1e06354','{"revision":3,"at":"2026-12-25T16:05:07.130004Z","action":"start","status":"active","principal":"user","by":null,"reason":null,"run_id":"528dbf7d-e6b4-5048-8eff-4bc61a4db744"}');
INSERT INTO "onceward_ticket_changes" VALUES('5d7c4347-a76a-52ce-9694-9f19a7900b4a',4,'717fc467-ee4e-54a2-82ef-ee1ab1e06354','{"revision":4,"at":"2026-12-25T16:05:07.298984Z","action":"admit","status":"active","principal":"runtime","by":null,"reason":null,"run_id":"528dbf7d-e6b4-5048-8eff-4bc61a4db744"}');
INSERT INTO "onceward_ticket_changes" VALUES('5d7c4347-a76a-52ce-9694-9f19a7900b4a',5,'717fc467-ee4e-54a2-82ef-ee1ab1e06354','{"revision":5,"at":"2026-12-25T16:05:07.305019Z","action":"run","status":"active","principal":"runtime","by":null,"reason":null,"run_id":"528dbf7d-e6b4-5048-8eff-4bc61a4db744"}');
INSERT INTO "onceward_ticket_changes" VALUES('5d7c4347-a76a-52ce-9694-9f19a7900b4a',6,'717fc467-ee4e-54a2-82ef-ee1ab1e06354','{"revision":6,"at":"2026-12-25T16:05:07.331009Z","action":"submit","status":"active","principal":"worker","by":null,"reason":null,"run_id":"528dbf7d-e6b4-5048-8eff-4bc61a4db744"}');
INSERT INTO "onceward_ticket_changes" VALUES('5d7c4347-a76a-52ce-9694-9f19a7900b4a',7,'717fc467-ee4e-54a2-82ef-ee1ab1e06354','{"revision":7,"at":"2026-12-25T16:05:07.353982Z","action":"end","status":"submitted","principal":"runtime","by":null,"reason":null,"run_id":"528dbf7d-e6b4-5048-8eff-4bc61a4db744"}');
CREATE TABLE onceward_tickets (
	id VARCHAR(36) NOT NULL, 
	owner TEXT NOT NULL, 
	session_id VARCHAR(36) NOT NULL, 
	number INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	links TEXT NOT NULL, 
	data TEXT NOT NULL, 
	CONSTRAINT onceward_tickets_pk PRIMARY KEY (id), 
	CONSTRAINT onceward_tickets_session_id_number_uq UNIQUE (session_id, number)
);
INSERT INTO "onceward_tickets" VALUES('5d7c4347-a76a-52ce-9694-9f19a7900b4a','alice','717fc467-ee4e-54a2-82ef-ee1ab1e06354',1,'submitted','{"parent_id":null,"depends_on":[]}','{"id":"5d7c4347-a76a-52ce-9694-9f19a7900b4a","session":"board","number":1,"kind":"work","parent_id":null,"depends_on":[],"contract":{"title":"Pay","objective":"It is paid.","constraints":[],"acceptance_criteria":[],"user_must_accept":false,"tools":[]},"status":"submitted","revision":7,"created_by":"user","closed_by":null,"reason":null,"assignment":{"run_id":"528dbf7d-e6b4-5048-8eff-4bc61a4db744","parent_id":null,"agent":"worker","workspace":null,"status":"ended","dispatch_key":"870f7ceeeeb4aa05b206b6d8bcb32386","spec_hash":"2dd0f46afc935612fa969eb6ad78f88fc50bbf40e91831321077c369d7c2478a","plan":{"revision":0,"sha256":null,"steps":[]},"questions":[],"submission":{"id":"410e1a8f-7ae7-5b82-9436-b7b5d6eadc9f","summary":"Paid.","evidence":["A receipt."],"artifacts":[]}},"submission":{"id":"410e1a8f-7ae7-5b82-9436-b7b5d6eadc9f","summary":"Paid.","evidence":["A receipt."],"artifacts":[]},"question":null}');
CREATE TABLE onceward_waits (
	run_id VARCHAR(36) NOT NULL, 
	id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	data TEXT NOT NULL, 
	answer TEXT, 
	created_at FLOAT NOT NULL, 
	due_at FLOAT, 
	CONSTRAINT onceward_waits_pk PRIMARY KEY (run_id, id)
);
INSERT INTO "onceward_waits" VALUES('be51c621-f7a7-46ca-8d53-1945a28fbaea','w7','approval','{"tool":"refund","arguments":{}}',NULL,1.79821470754999828333e+09,NULL);
CREATE TABLE onceward_workers (
	name TEXT NOT NULL, 
	agents TEXT NOT NULL, 
	slots INTEGER NOT NULL, 
	busy INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	started_at FLOAT NOT NULL, 
	alive_until FLOAT NOT NULL, 
	CONSTRAINT onceward_workers_pk PRIMARY KEY (name)
);
CREATE INDEX onceward_areas_discarded ON onceward_areas (owner_hash) WHERE discarded;
CREATE INDEX onceward_delegates_session_id_ix ON onceward_delegates (session_id);
CREATE INDEX onceward_plans_owner_ix ON onceward_plans (owner);
CREATE INDEX onceward_plans_pending ON onceward_plans (pending_since) WHERE pending_since IS NOT NULL;
CREATE INDEX onceward_plans_session_id_ix ON onceward_plans (session_id);
CREATE UNIQUE INDEX onceward_plan_revisions_made ON onceward_plan_revisions (made) WHERE made IS NOT NULL;
CREATE INDEX onceward_plan_revisions_session_id_ix ON onceward_plan_revisions (session_id);
CREATE INDEX onceward_script_programs_run_id_ix ON onceward_script_programs (run_id);
CREATE UNIQUE INDEX onceward_script_targets_held ON onceward_script_targets (target) WHERE held;
CREATE INDEX onceward_script_targets_target_created_at_ix ON onceward_script_targets (target, created_at);
CREATE INDEX onceward_commands_loose ON onceward_commands (owner) WHERE owner IS NOT NULL AND (session_id IS NULL OR run_id IS NULL);
CREATE INDEX onceward_commands_session_id_run_id_ix ON onceward_commands (session_id, run_id);
CREATE INDEX onceward_runs_children ON onceward_runs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX onceward_runs_created_at_ix ON onceward_runs (created_at);
CREATE INDEX onceward_runs_due ON onceward_runs (agent, status, wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX onceward_runs_held ON onceward_runs (created_at, id) WHERE status = 'reconciling';
CREATE INDEX onceward_runs_leased ON onceward_runs (lease_until) WHERE lease_until IS NOT NULL;
CREATE INDEX onceward_runs_open ON onceward_runs (status, owner, parked) WHERE ended_at IS NULL;
CREATE INDEX onceward_runs_owner_created_at_ix ON onceward_runs (owner, created_at);
CREATE INDEX onceward_runs_parked ON onceward_runs (owner, created_at) WHERE parked;
CREATE INDEX onceward_runs_parked_children ON onceward_runs (owner, created_at) WHERE parked AND parent_id IS NOT NULL;
CREATE INDEX onceward_waits_due ON onceward_waits (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX onceward_waits_unanswered ON onceward_waits (kind, created_at, run_id, id) WHERE answer IS NULL;
CREATE INDEX onceward_chores_wake_at_ix ON onceward_chores (wake_at);
CREATE INDEX onceward_artifacts_run_id_ix ON onceward_artifacts (run_id);
CREATE INDEX onceward_early_stops_created_at_ix ON onceward_early_stops (created_at);
CREATE INDEX onceward_refusals_at_ix ON onceward_refusals (at);
CREATE INDEX onceward_refusals_owner_ix ON onceward_refusals (owner);
CREATE INDEX onceward_tickets_owner_ix ON onceward_tickets (owner);
CREATE INDEX onceward_ticket_changes_session_id_ix ON onceward_ticket_changes (session_id);
COMMIT;

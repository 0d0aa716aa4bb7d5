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
	quiet_at FLOAT NOT NULL, effect_key VARCHAR(36), 
	CONSTRAINT onceward_admissions_pk PRIMARY KEY (run_id, effect, attempt)
);
INSERT INTO "onceward_admissions" VALUES('ebd1890e-6bb7-4117-9197-2eba710027a3','1.0',1,'pay','reconcile',1,'node-2',1.79868968670499515538e+09,1.79868981670499515539e+09,'b18a0189-9e4a-513e-8f57-39a05d740be3');
INSERT INTO "onceward_admissions" VALUES('a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38','1',1,'scripted:scripted','retry',1,'node-2',1.79868968684701800351e+09,1.79869029684701800348e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('37c0c879-0fb6-48ff-9c4b-273dbf63d071','1',1,'scripted:scripted','retry',1,'node-2',1.79868968698698902123e+09,1.79869029698698902133e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('a39d2c77-4289-4fb6-9264-d56b7f09e57b','1',1,'scripted:scripted','retry',1,'node-2',1.79868968704198789595e+09,1.79869029704198789589e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('53f6769c-0acb-4958-ab1e-d7c041eb175f','1',1,'scripted:scripted','retry',1,'node-2',1.7986896871340010166e+09,1.79869029713400101666e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('53f6769c-0acb-4958-ab1e-d7c041eb175f','1.0',1,'email','reconcile',1,'node-2',1.79868968714498472208e+09,1.79868981714498472218e+09,'9df86bec-840e-53da-b25f-23b5efe7adc0');
INSERT INTO "onceward_admissions" VALUES('22779ff0-12e6-4388-b912-bb996c81bf5a','1',1,'scripted:scripted','retry',1,'node-2',1.79868968720501232151e+09,1.79869029720501232144e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('53157742-3917-49cb-a1fd-89bebc639eee','1',1,'scripted:scripted','retry',1,'node-2',1.79868968725099897384e+09,1.79869029725099897386e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('53157742-3917-49cb-a1fd-89bebc639eee','1.0',1,'report','read_only',1,'node-2',1.79868968726198244102e+09,1.79868981726198244098e+09,'b1b16733-14a5-55c5-8e36-4bf6dc5cd6a2');
INSERT INTO "onceward_admissions" VALUES('53157742-3917-49cb-a1fd-89bebc639eee','2',1,'scripted:scripted','retry',1,'node-2',1.79868968727698945995e+09,1.79869029727698946001e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b','1',1,'scripted:scripted','retry',1,'node-2',1.79868968738598108284e+09,1.79869029738598108295e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b','1.0',1,'pay','reconcile',1,'node-2',1.79868968739700508122e+09,1.79868981739700508118e+09,'6f1d65cd-fce3-56a5-9faf-2f774a0f7943');
INSERT INTO "onceward_admissions" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b','2',1,'scripted:scripted','retry',1,'node-2',1.79868968740501141553e+09,1.79869029740501141546e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('a39d2c77-4289-4fb6-9264-d56b7f09e57b','2',1,'scripted:scripted','retry',2,'node-2',1.79868968753898763658e+09,1.79869029753898763655e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('eaa1733f-7701-4e63-834f-76a18e8e14a9','1',1,'scripted:scripted','retry',1,'node-3',1.79868968844700932501e+09,1.79869029844700932495e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('eaa1733f-7701-4e63-834f-76a18e8e14a9','1.0',1,'pay','reconcile',1,'node-3',1.79868968846998238562e+09,1.79868981846998238563e+09,'27a0df0f-d79d-5bc8-b89e-efbe706b6052');
INSERT INTO "onceward_admissions" VALUES('eaa1733f-7701-4e63-834f-76a18e8e14a9','2',1,'scripted:scripted','retry',1,'node-3',1.79868968848599529268e+09,1.79869029848599529261e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('20206c1e-9fd9-45b9-b9d2-71ffa961a125','1',1,'scripted:scripted','retry',1,'node-3',1.79868968851500320429e+09,1.7986902985150032044e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('f0bfc450-ba68-4eab-8006-3e61a2b169ea','1',1,'scripted:scripted','retry',1,'node-3',1.79868968853898239133e+09,1.79869029853898239139e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('f0bfc450-ba68-4eab-8006-3e61a2b169ea','1.0',1,'export','reconcile',1,'node-3',1.79868968854099392888e+09,1.79868981854099392898e+09,'3aaf0f5c-5381-5299-8cca-c2adbe21b268');
INSERT INTO "onceward_admissions" VALUES('b2626e55-e175-42a1-ad1c-4d15804692c3','1',1,'scripted:scripted','retry',1,'node-3',1.79868968856799030307e+09,1.79869029856799030305e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('6bfabca9-97d3-43db-92db-7388e0bbacb9','1',1,'scripted:scripted','retry',1,'node-3',1.79868968859100365632e+09,1.79869029859100365642e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('fa6712bd-5707-4a4a-97dd-e1860be66c4f','1',1,'function:function::stream','retry',1,'node-3',1.79868969335798645019e+09,1.79869030335798645017e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('e07edb73-07f5-46bd-a137-cc5922b16d3d','1',1,'openai:Model','retry',1,'node-3',1.79868969403201222419e+09,1.79869030403201222417e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('e6df1726-98b6-4f83-ab9e-73ffadcf9395','1',1,'model:scripted','retry',1,'node-3',1.79868969444399952892e+09,1.79869030444399952885e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('4ad4e90c-38dc-48d7-9423-34c2782ba31e','1',1,'scripted:scripted','retry',1,'node-3',1.79868969454200744624e+09,1.7986903045420074463e+09,NULL);
INSERT INTO "onceward_admissions" VALUES('4ad4e90c-38dc-48d7-9423-34c2782ba31e','1.0',1,'pay','reconcile',1,'node-3',1.79868969455898571009e+09,1.79868982455898571018e+09,'55fb2a6b-0e16-533f-a95c-a7d20f471020');
INSERT INTO "onceward_admissions" VALUES('cf19ddad-4221-4750-b05e-dcc85afdc113','1.0',1,'pay','reconcile',1,'node-3',1.79868969458899974822e+09,1.79868982458899974823e+09,'3e81edff-990a-5ce0-a104-f831b40ac73b');
CREATE TABLE onceward_alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT onceward_alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "onceward_alembic_version" VALUES('0009');
CREATE TABLE onceward_areas (
	run_id VARCHAR(36) NOT NULL, 
	location TEXT NOT NULL, 
	owner_hash VARCHAR(36) NOT NULL, 
	writers INTEGER NOT NULL, 
	quiet_at FLOAT NOT NULL, 
	discarded BOOLEAN NOT NULL, 
	CONSTRAINT onceward_areas_pk PRIMARY KEY (run_id, location)
);
INSERT INTO "onceward_areas" VALUES('53157742-3917-49cb-a1fd-89bebc639eee','file:///artifacts','1f283b0e-0257-50b4-90da-e1eb66753e64',0,1.79869058282999396327e+09,0);
INSERT INTO "onceward_areas" VALUES('ebd1890e-6bb7-4117-9197-2eba710027a3','file:///artifacts','1f283b0e-0257-50b4-90da-e1eb66753e64',0,1.7986905827850131988e+09,0);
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
INSERT INTO "onceward_artifacts" VALUES('2f8afd91-cfca-5651-af44-2a96885c35dc','53157742-3917-49cb-a1fd-89bebc639eee',4,'0f4636c78f65d3639ece5a064b5ae753e3408614a14fb18ab4d7540d2c248543','image/png','receipt.png',NULL,'null',NULL,NULL,X'0F4636C78F65D3639ECE5A064B5AE753E3408614A14FB18AB4D7540D2C248543','file:///artifacts',1.79868968122199630738e+09);
INSERT INTO "onceward_artifacts" VALUES('c3718763-55f6-5a16-b492-e3ff55146064','ebd1890e-6bb7-4117-9197-2eba710027a3',1,'7902699be42c8a8e46fbbb4501726517e86b22c56a189f7625a6da49081b2451','application/json','result',NULL,'null',NULL,NULL,X'7902699BE42C8A8E46FBBB4501726517E86B22C56A189F7625A6DA49081B2451','file:///artifacts',1.79868968174699831005e+09);
INSERT INTO "onceward_artifacts" VALUES('4081a620-a488-53cb-8b21-2bb42e022455','53157742-3917-49cb-a1fd-89bebc639eee',73100,'7fff74fa802f2807e73336f6c4a70b3de73f16cf5f94f9a48fff5067eda2e6ea','text/plain; charset=utf-8',NULL,'report','"call_2acf2b1f9fef0253_0"',1,0,X'7FFF74FA802F2807E73336F6C4A70B3DE73F16CF5F94F9A48FFF5067EDA2E6EA','file:///artifacts',1.79868968227799534793e+09);
INSERT INTO "onceward_artifacts" VALUES('7f5ecff1-49c3-52b0-a696-81486c7bebe4','c57fbdf1-9a7c-4100-a267-ac56783820d1',4,'0f4636c78f65d3639ece5a064b5ae753e3408614a14fb18ab4d7540d2c248543','image/png','receipt.png',NULL,'null',NULL,NULL,X'0F4636C78F65D3639ECE5A064B5AE753E3408614A14FB18AB4D7540D2C248543',NULL,1.79868968291701817512e+09);
CREATE TABLE onceward_chores (
	run_id VARCHAR(36) NOT NULL, 
	chore TEXT NOT NULL, 
	ref TEXT NOT NULL, 
	created_at FLOAT NOT NULL, 
	wake_at FLOAT NOT NULL, tries INTEGER, 
	CONSTRAINT onceward_chores_pk PRIMARY KEY (run_id, chore, ref)
);
INSERT INTO "onceward_chores" VALUES('c57fbdf1-9a7c-4100-a267-ac56783820d1','spill','7f5ecff1-49c3-52b0-a696-81486c7bebe4',1.79868968291798377034e+09,1.79868968491798377038e+09,NULL);
CREATE TABLE onceward_chunks (
	artifact_id VARCHAR(36) NOT NULL, 
	number INTEGER NOT NULL, 
	data BLOB NOT NULL, 
	CONSTRAINT onceward_chunks_pk PRIMARY KEY (artifact_id, number)
);
INSERT INTO "onceward_chunks" VALUES('7f5ecff1-49c3-52b0-a696-81486c7bebe4',0,X'89504E47');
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
INSERT INTO "onceward_commands" VALUES('4f5cfb22df9e6f44de32083120d750aa281228010f6292255d56412fd214135e','6d598d528aab021be6967c9c95b3e8d4f1d0b7d8059e935cc45bc347248f598d','turn','alice','first','ddb6e928-af76-5c37-8b29-4d1acc6a97c9','53157742-3917-49cb-a1fd-89bebc639eee','{"key":"first","run_id":"53157742-3917-49cb-a1fd-89bebc639eee","status":"accepted","session":"chat"}',1.79868968118598747257e+09);
INSERT INTO "onceward_commands" VALUES('6bee70ab88e0946c5907b1c0cc79c6a03edc34591f0c93cd22d85f5da68b9201','b92f71a50906c038256cab5a06debc1fe9aeb74e58e0215cc1b52b9f26be8a8d','turn','alice','refunder','f60e2749-86ff-561e-8720-153d4e710ae7','22779ff0-12e6-4388-b912-bb996c81bf5a','{"key":"refunder","run_id":"22779ff0-12e6-4388-b912-bb996c81bf5a","status":"accepted","session":"refunder"}',1.7986896812460155487e+09);
INSERT INTO "onceward_commands" VALUES('4a8771c629b43344fe3dd4fd62691b1248036ef9be8afef42d28bca2a531b34e','cafaef532cbddd7535278a8d6b11f06df9b823a926b2ce0edc58d2bac1a59780','turn','alice','mailer','91a7a11f-783b-5999-b083-67418b07121b','53f6769c-0acb-4958-ab1e-d7c041eb175f','{"key":"mailer","run_id":"53f6769c-0acb-4958-ab1e-d7c041eb175f","status":"accepted","session":"mailer"}',1.79868968125699901575e+09);
INSERT INTO "onceward_commands" VALUES('98d0c7ae9b4aea7d3f9f01ffa894145f028798a9902567dda3cf307ae137e40e','ec35895a055f2fa22c9454ba74c73d409fe10c09636d9ca9b068bb3d738a70fa','turn','alice','lead','d0f00e3e-b2ff-5da3-9d53-a7d224f5f59c','a39d2c77-4289-4fb6-9264-d56b7f09e57b','{"key":"lead","run_id":"a39d2c77-4289-4fb6-9264-d56b7f09e57b","status":"accepted","session":"lead"}',1.7986896812650055885e+09);
INSERT INTO "onceward_commands" VALUES('d640e26d7b4f18967cac2973431a211ed9797135bc25393c30d9c13a8564ced9','defcb82b3dcff355c4eaf7afc5a2bcc00bda8170914561f08c875876993659ea','turn','alice','planner','ec113dea-b7b4-5983-a4f0-4dc84599573b','37c0c879-0fb6-48ff-9c4b-273dbf63d071','{"key":"planner","run_id":"37c0c879-0fb6-48ff-9c4b-273dbf63d071","status":"accepted","session":"planner"}',1.79868968128298974034e+09);
INSERT INTO "onceward_commands" VALUES('9809667d081900361e52be15553838c9df30a086cb8860fbaffb32d1c339d40b','b2cb956e9932c9dc5bb5d9f61c9ccc1c4c01dc7e69394d50ac40de7ecdc01e22','tickets','alice','ticket','717fc467-ee4e-54a2-82ef-ee1ab1e06354',NULL,'{"key":"ticket","session":"board","ids":{"w":"5de6eb26-7b83-52b5-8ee4-9efa710341ee"},"runs":{"w":"a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38"},"tickets":[{"id":"5de6eb26-7b83-52b5-8ee4-9efa710341ee","session":"board","number":1,"kind":"work","parent_id":null,"depends_on":[],"contract":{"title":"Pay","objective":"It is paid.","constraints":[],"acceptance_criteria":[],"user_must_accept":false,"tools":[]},"status":"active","revision":3,"created_by":"user","closed_by":null,"reason":null,"assignment":{"run_id":"a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38","parent_id":null,"agent":"worker","workspace":null,"status":"pending","dispatch_key":"5d3d444926016949ef993d70b8396ac7","spec_hash":"6f4ed0be235233dec2847cb3b70447fff94352367408e92007288fe67e7a638d","plan":{"revision":0,"sha256":null,"steps":[]},"questions":[],"submission":null},"submission":null,"question":null}]}',1.79868968132901644709e+09);
INSERT INTO "onceward_commands" VALUES('2f35ff1a3ca1d96c194cdff54da4c3392d48f2a26b362c64ef735389eaaf1492','2c1e3211a481dfb13ec8d98bef4a888835a15eae44d7dea1cd56b4d50a0954d0','script.start','alice','script','3adf1d3a-f6c6-53d2-b349-599eb61d3acc','ebd1890e-6bb7-4117-9197-2eba710027a3','{"key":"script","run_id":"ebd1890e-6bb7-4117-9197-2eba710027a3","status":"accepted","script_id":"4c0754ef-b7db-4e97-9b2a-fa5cb7f73846","hash":"d9a1a25c18505ae336370d05f6a7040c16f413df125d73b5d8d6aa46633f5e3f","revision":1,"action":0}',1.79868968142300105091e+09);
INSERT INTO "onceward_commands" VALUES('068d19890bb3ed65771c93d2205de02349245becfbf5e312950a7d13eb146a05','3276ee6a4ed85a2e1a24da4a0b6aeb195e99aab81c627d866c03858af300712f','ticket work','alice','a4fadaf3fd974a0b7b63a40b88e95ca9b0d4b1be0b4e0e21322f3dc44d43da8c','d57ab41f-4fea-5675-9978-eb9c5b810fa8','a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38','{"plan":{"revision":0,"sha256":null,"steps":[]},"question_id":null,"submission_id":"f11a15d1-3c3c-5d5a-9f78-837667b5232e"}',1.79868968187699174881e+09);
INSERT INTO "onceward_commands" VALUES('fdb9038387bd842791d004db0df5188e9583ca94a73b7500a0baca06bc72684c','1e6fa080732b266ca73e3f66a888bc2001540e8e9a87a2c9a07edfcfc1e14621','turn','alice','stopped','ddb6e928-af76-5c37-8b29-4d1acc6a97c9','a615b81e-2b1e-4598-882c-c7d908d00381','{"key":"stopped","run_id":"a615b81e-2b1e-4598-882c-c7d908d00381","status":"accepted","session":"chat"}',1.79868968261901140213e+09);
INSERT INTO "onceward_commands" VALUES('ebd6814178b1d94d7f1c2072c0e924da2e3c4f2ff10c8a8e8e861dc6ceff54c4','5957f6949042fb3721ef41b2eb96a629b99260cfc63e9453ddd398bb2e9135e9','stop','alice','417ef688b57f47dc9310072ef1504e1f','ddb6e928-af76-5c37-8b29-4d1acc6a97c9','a615b81e-2b1e-4598-882c-c7d908d00381','{"key":"417ef688b57f47dc9310072ef1504e1f","run_id":"a615b81e-2b1e-4598-882c-c7d908d00381","status":"accepted","stop_requested_at":"2026-12-31T04:01:22.667010Z"}',1.79868968264701366427e+09);
INSERT INTO "onceward_commands" VALUES('45f15880184fc0ae129c6851613af9b37e1a0a41af16510666ab336a5b08a0c3','212bd8a79c65ca72f555c7b470831a6565e6eff78b5f3b92d01f6e947cd891fe','plan.approve','alice','plan','ec113dea-b7b4-5983-a4f0-4dc84599573b',NULL,'{"owner":"alice","planner":"planner","session":"planner","revision":2,"proposal":{"id":"e3d320c6-4739-420f-9fb4-469c3760ef2d","revision":1,"status":"approved","title":"Pay","steps":["Pay"],"digest":"6e558ff7ee03903cece9f09a8c270656663c3ae05d52466141ea5b763440cfa8","run_id":"37c0c879-0fb6-48ff-9c4b-273dbf63d071"},"execution":{"id":"35effded-c397-52b3-8293-e8f2fe885a77","status":"awaiting_admission","run_id":"eba577d5-378b-5795-86f0-88aeedde5a0c","grant":{"agent":"payer","tools":["pay"],"model":null,"limits":null,"language":null},"steps":[{"number":1,"text":"Pay","status":"pending","note":null}],"stopping":null,"reason":null,"unconfirmed":[]},"action":"approve","at":"2026-12-31T04:01:22.887004Z","by":null,"reason":null,"run_id":"eba577d5-378b-5795-86f0-88aeedde5a0c"}',1.79868968287698626513e+09);
INSERT INTO "onceward_commands" VALUES('b9ce7dd3be6d5ea5fbfa047f8dd07a148f57ec22455f8fd8efd80c27c73c7850','ecd7d57f0e5fd15cea4f921a3ff709d23a291cd76d8f9fe474b0b94215055f09','turn','alice','queued','ddb6e928-af76-5c37-8b29-4d1acc6a97c9','c57fbdf1-9a7c-4100-a267-ac56783820d1','{"key":"queued","run_id":"c57fbdf1-9a7c-4100-a267-ac56783820d1","status":"accepted","session":"chat"}',1.79868968291500663757e+09);
INSERT INTO "onceward_commands" VALUES('8b0ebd6beca22f2c304c84e7d48dd540ee38bb56f0aca3e3bf225ea716ab54e6','d0ceb2e06de0510af0423676c6036aff1355948614f898e669a14ee9331ff5ad','turn','bob','paying','f2830670-f71e-56d1-9666-69967c02df40','eaa1733f-7701-4e63-834f-76a18e8e14a9','{"key":"paying","run_id":"eaa1733f-7701-4e63-834f-76a18e8e14a9","status":"accepted","session":"paying"}',1.79868968308100843434e+09);
INSERT INTO "onceward_commands" VALUES('d93fdc5f462493800f65bbb6464022463177149839d07f50706292be41a2e7af','9d4fce553062ea7652dae04293a855ab5b4b852b986e13920f139de4647c8098','turn','bob','editing','8f4cc89b-108e-5321-b125-840bc55e4e02','20206c1e-9fd9-45b9-b9d2-71ffa961a125','{"key":"editing","run_id":"20206c1e-9fd9-45b9-b9d2-71ffa961a125","status":"accepted","session":"editing"}',1.79868968308700323101e+09);
INSERT INTO "onceward_commands" VALUES('fa51ee9bd7664fb5e5ca8cb1b68a7ec74691890cc26de87870b91b9c1d7512c6','e3c6d82955485a59bc3035bf293d61e70bc0fbf70b2c7f3f54f374dbf89a9586','turn','bob','exporting','d81e4ddb-aa6e-528b-8259-637810e8da4f','f0bfc450-ba68-4eab-8006-3e61a2b169ea','{"key":"exporting","run_id":"f0bfc450-ba68-4eab-8006-3e61a2b169ea","status":"accepted","session":"exporting"}',1.79868968310498738294e+09);
INSERT INTO "onceward_commands" VALUES('acd8d63c028748975fa784545b480bac3dfb482d605b2867328864c40795209a','d4e234e812c05a215c08d47ca951779cb6ac5b2fb98867a60b70c6fd28884b63','turn','bob','asking','c6375fe5-ab59-52b6-989a-ce3ef05ca7de','b2626e55-e175-42a1-ad1c-4d15804692c3','{"key":"asking","run_id":"b2626e55-e175-42a1-ad1c-4d15804692c3","status":"accepted","session":"asking"}',1.79868968311500549315e+09);
INSERT INTO "onceward_commands" VALUES('27e8fe84b1b40f0c7f47365ddd88d69acd387f98b91a8782b8537aa02a7c9ad0','baa677250b3d577299b4e3e077f52cf288a68b181bdabb8cf29191f756b7021e','turn','bob','gated','ab6420cd-7c7a-5fa1-8030-980cd6b7c96c','6bfabca9-97d3-43db-92db-7388e0bbacb9','{"key":"gated","run_id":"6bfabca9-97d3-43db-92db-7388e0bbacb9","status":"accepted","session":"gated"}',1.79868968313399553299e+09);
INSERT INTO "onceward_commands" VALUES('b3f7ef8cd3998578b0a69b51fe4a594d5d3a3a8da65f9ee4256076f82e591003','274c118f5895609b90ffa9ad882f35328bc215bb8039d3079d1b9c49e1bf2b6a','turn','bob','pydantic-ai','7f854a79-e312-5932-b90c-44ab8bac9d11','fa6712bd-5707-4a4a-97dd-e1860be66c4f','{"key":"pydantic-ai","run_id":"fa6712bd-5707-4a4a-97dd-e1860be66c4f","status":"accepted","session":"pydantic-ai"}',1.79868968314799666406e+09);
INSERT INTO "onceward_commands" VALUES('259c6897ae4b9b0d9498d8e906a65722c2a88329cf1d16e8f2c39184f53dd8a6','ec21e44caddd80dad49f1957aa979f0565b8d4e96a0907981d3f430755b52bae','turn','bob','openai-agents','a8a2aee4-c431-514a-84fb-f493034cd3d4','e07edb73-07f5-46bd-a137-cc5922b16d3d','{"key":"openai-agents","run_id":"e07edb73-07f5-46bd-a137-cc5922b16d3d","status":"accepted","session":"openai-agents"}',1.79868968315801477431e+09);
INSERT INTO "onceward_commands" VALUES('9d47ef5a74558c93c885970780ffb34e504b40178e2e0189985db509032f01bf','8554a31c76e2d4c26134262b25f590a8f7acde3e6eb9b3830244821691b89d09','turn','bob','langchain','aa5fccf1-7747-5f6e-8fd3-b2ccbbebbad7','e6df1726-98b6-4f83-ab9e-73ffadcf9395','{"key":"langchain","run_id":"e6df1726-98b6-4f83-ab9e-73ffadcf9395","status":"accepted","session":"langchain"}',1.79868968316698670385e+09);
INSERT INTO "onceward_commands" VALUES('104b205a82e5ef7492e29f91c906443d0b08f8d5dd67e89ddf93bd6ead6f9c8a','c4cb2c2fa38ed1708150cfedcde81c0af8936466741535c32983c4b39529cb23','turn','bob','second','7111916b-0947-5f4e-92b3-01959115e3ee','c57696c2-ab70-4754-b40b-d0d3f3159200','{"key":"second","run_id":"c57696c2-ab70-4754-b40b-d0d3f3159200","status":"accepted","session":"second"}',1.79868968318698263172e+09);
INSERT INTO "onceward_commands" VALUES('780846953cfc1b27a0d946e55382d574dd35215e7d51ec8bd429be659ca5c80d','c4676e50f2bc88f008393522fdcf9d7826b456cb7a9e2d9752f2ac7c83fd0db3','turn','bob','failing','0a67d043-fccc-5c4a-9571-9ea7eb864f70','4ad4e90c-38dc-48d7-9423-34c2782ba31e','{"key":"failing","run_id":"4ad4e90c-38dc-48d7-9423-34c2782ba31e","status":"accepted","session":"failing"}',1.79868968319301748273e+09);
INSERT INTO "onceward_commands" VALUES('c11000265e57e751de5851ad12f4e0efd21b01e568a88f4b91561f3076054c05','740559eb3a92ae94f81eb0e79e82cc3614b2f1f6170b2328b7c0ca429e95f726','turn','bob','later','a4c837b8-3559-5c5e-aa10-37c2942baf85','f6d5feeb-0f33-42b9-bc53-4b5a8d5732d6','{"key":"later","run_id":"f6d5feeb-0f33-42b9-bc53-4b5a8d5732d6","status":"accepted","session":"later"}',1.79868968320999598501e+09);
INSERT INTO "onceward_commands" VALUES('bfdc39aab09879f5fab2c526f580581843d1f10883a4755e5503d07d1b5796ab','95dab8b6e1a5be0930678b9754c04cb4a458874c51cde9a397bcde25807e4f05','workflow','bob','flow','998e939a-5e83-573d-a82f-8d788b4233dc','cf19ddad-4221-4750-b05e-dcc85afdc113','{"key":"flow","run_id":"cf19ddad-4221-4750-b05e-dcc85afdc113","status":"accepted","session":"workflow:cf19ddad-4221-4750-b05e-dcc85afdc113"}',1.7986896832589998245e+09);
INSERT INTO "onceward_commands" VALUES('7f1e2c084341307240eb52d43daf4cdca85e694433fd1f00fc655cae8f79c439','5c7fe1d5bb86757d3edbf387862f3758e77c3a9ae2d7dcabbe9a119d12103011','schedule-put','bob','schedule',NULL,NULL,'{"key":"schedule","name":"leap","next_times":["2028-02-29T08:00:00Z","2032-02-29T08:00:00Z","2036-02-29T08:00:00Z","2040-02-29T08:00:00Z","2044-02-29T08:00:00Z"]}',1.79868968331898736951e+09);
INSERT INTO "onceward_commands" VALUES('ca94a8b94359004576c19396bffeedb3648c97100c4d7f551c95d6e5641eedc1','d30ab54d980175f5af33a30999eefcd577931240141a7699fca3ed726988aa6b','schedule-pause','bob','pause',NULL,NULL,'{"key":"pause","name":"leap","next_times":[]}',1.79868968335000729559e+09);
INSERT INTO "onceward_commands" VALUES('c8316e6eda1a58326542a13b5d79e4b408fc643687a5d8b313c122232279ce6f','e5d2be1ded07640c397f14093713087a49b028a3db2e0c0f85b17031a2691266','fork','bob','fork','eeb7d842-a8b2-5549-8414-53a58efbc69a','4d37ebf9-b687-56b7-ab61-0f3d2c5f797b','{"key":"fork","session":"forked","turns":1,"run_id":"4d37ebf9-b687-56b7-ab61-0f3d2c5f797b","status":"accepted"}',1.79868968967099475864e+09);
INSERT INTO "onceward_commands" VALUES('29082e8867f5e4a8cb04b2845ebf8407b7b1f9cd6f058727e234120689c13426','6924ca9e50b3f10e86afba41a1d2baef0dc252c096fa9b0116fa4b69d4b951e4','replace','bob','eaa1733f-7701-4e63-834f-76a18e8e14a9','f2830670-f71e-56d1-9666-69967c02df40','8d7a5a62-c0d4-56d2-8d39-7f02dfac7a5e','{"key":"eaa1733f-7701-4e63-834f-76a18e8e14a9","run_id":"8d7a5a62-c0d4-56d2-8d39-7f02dfac7a5e","status":"accepted","session":"paying"}',1.79868968973098254204e+09);
INSERT INTO "onceward_commands" VALUES('1d5172af449efe385d3e4a6f9596f2fbaff13ad1d89c10fb981f4c24ab312e82','53bdb6b040238226198f5e122f2b473935a028691375afa269d7a5696fb55c6d','retry','bob','retry','0a67d043-fccc-5c4a-9571-9ea7eb864f70','990b2f3f-9484-570e-8b2d-103d2bd3349f','{"key":"retry","run_id":"990b2f3f-9484-570e-8b2d-103d2bd3349f","status":"accepted","session":"failing"}',1.79868968978501558297e+09);
INSERT INTO "onceward_commands" VALUES('72ee7060d7c1478161c7dd85ee84452b6a4e209b20ddb318c3866d10c6c934af','6585dc4b9e53d3a3ce8c774d5a1aab0850a18a9593bf95f2b720d539f393b6db','answer','bob','edit','8f4cc89b-108e-5321-b125-840bc55e4e02','20206c1e-9fd9-45b9-b9d2-71ffa961a125','{"key":"edit","run_id":"20206c1e-9fd9-45b9-b9d2-71ffa961a125","status":"accepted"}',1.7986896898279845715e+09);
INSERT INTO "onceward_commands" VALUES('289eb6a0751a723166ca35123eeb7eaea61b2c2fb8b73d11d92540d200d08639','3239b6c92687b194c01232e25a1179ac12ff3aab55363f78d86762d0becaf8a9','event','bob','early','998e939a-5e83-573d-a82f-8d788b4233dc','cf19ddad-4221-4750-b05e-dcc85afdc113','{"key":"early","run_id":"cf19ddad-4221-4750-b05e-dcc85afdc113","status":"accepted"}',1.79868968997298479079e+09);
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
INSERT INTO "onceward_delegate_packages" VALUES('a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38','{"schema_version":1,"child_id":"a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38","parent_id":null,"nonce":"5d3d444926016949ef993d70b8396ac7","seed_sha256":"f92b9c6bc589bb368e589af6a45ac5c52674cfb05f9f0cbb24bf21c4c327d064","directive_sha256":"3d42ab891f774c8e727078567f3876107a055ce55bf0cb0064198572a879a7d9","routes":["scripted:scripted"],"stop_reason":"completed","error":null,"counts":{"steps":1,"tool_calls":0},"usage":{"requests":1,"lost_requests":0,"tool_calls":0,"input_tokens":null,"output_tokens":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null,"descendants":null},"blocks":[],"artifacts":[],"fallbacks":[],"finish_reason":"tool_call"}');
INSERT INTO "onceward_delegate_packages" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b','{"schema_version":1,"child_id":"ec42feb8-374a-5346-a157-637ae4b9032b","parent_id":"a39d2c77-4289-4fb6-9264-d56b7f09e57b","nonce":"9b1d1683899f14ba36a7a504eab44244","seed_sha256":"7086b69b01110f91d65d9e99a1fae2fff2783ea95ac070aa87b5575eb06573fd","directive_sha256":"3271658b7196e97ffc0f8656e659c24b8928a9fe1b56da53c9a7184eae54ac60","routes":["scripted:scripted","scripted:scripted"],"stop_reason":"completed","error":null,"counts":{"steps":2,"tool_calls":1},"usage":{"requests":2,"lost_requests":0,"tool_calls":1,"input_tokens":null,"output_tokens":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null,"descendants":null},"blocks":[{"media_type":"text/plain; charset=utf-8","size":4,"sha256":"a4c3ed04a95a3da14a9d235c83d868bed7c0f45cf7f3faa751ee8f50598d2211"}],"artifacts":[],"fallbacks":[],"finish_reason":"stop"}');
CREATE TABLE onceward_delegate_verdicts (
	run_id VARCHAR(36) NOT NULL, 
	data TEXT NOT NULL, 
	CONSTRAINT onceward_delegate_verdicts_pk PRIMARY KEY (run_id)
);
INSERT INTO "onceward_delegate_verdicts" VALUES('a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38','{"schema_version":1,"child_id":"a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38","seed_sha256":"f92b9c6bc589bb368e589af6a45ac5c52674cfb05f9f0cbb24bf21c4c327d064","observed_status":"completed","outcome":"committed","error":null,"evidence":[{"kind":"seed","id":"a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38"},{"kind":"journal","id":"a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38"},{"kind":"package","id":"a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38"}]}');
INSERT INTO "onceward_delegate_verdicts" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b','{"schema_version":1,"child_id":"ec42feb8-374a-5346-a157-637ae4b9032b","seed_sha256":"7086b69b01110f91d65d9e99a1fae2fff2783ea95ac070aa87b5575eb06573fd","observed_status":"completed","outcome":"committed","error":null,"evidence":[{"kind":"seed","id":"ec42feb8-374a-5346-a157-637ae4b9032b"},{"kind":"journal","id":"ec42feb8-374a-5346-a157-637ae4b9032b"},{"kind":"package","id":"ec42feb8-374a-5346-a157-637ae4b9032b"}]}');
CREATE TABLE onceward_delegates (
	run_id VARCHAR(36) NOT NULL, 
	session_id VARCHAR(36) NOT NULL, 
	data TEXT NOT NULL, 
	deadline FLOAT, 
	CONSTRAINT onceward_delegates_pk PRIMARY KEY (run_id)
);
INSERT INTO "onceward_delegates" VALUES('a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38','717fc467-ee4e-54a2-82ef-ee1ab1e06354','{"child_id":"a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38","parent_id":null,"nonce":"5d3d444926016949ef993d70b8396ac7","seed_size":283,"seed_sha256":"f92b9c6bc589bb368e589af6a45ac5c52674cfb05f9f0cbb24bf21c4c327d064","directive":{"agent":"worker","route":null,"model_source":null,"limits":null,"tools":[],"deadline":null,"depth":1},"directive_sha256":"3d42ab891f774c8e727078567f3876107a055ce55bf0cb0064198572a879a7d9"}',NULL);
INSERT INTO "onceward_delegates" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b','d0f00e3e-b2ff-5da3-9d53-a7d224f5f59c','{"child_id":"ec42feb8-374a-5346-a157-637ae4b9032b","parent_id":"a39d2c77-4289-4fb6-9264-d56b7f09e57b","nonce":"9b1d1683899f14ba36a7a504eab44244","seed_size":4,"seed_sha256":"7086b69b01110f91d65d9e99a1fae2fff2783ea95ac070aa87b5575eb06573fd","directive":{"agent":"payer","route":{"provider":"scripted","model":"scripted","context_window":null,"thinking":null,"inherited":false},"model_source":{"agent":"payer","run_id":"a39d2c77-4289-4fb6-9264-d56b7f09e57b","session":"lead"},"limits":{"steps":24,"tool_calls":120,"seconds":900.0,"tokens":null,"spilled_bytes":67108864},"tools":null,"deadline":"2026-12-31T04:16:22.046011Z","depth":1},"directive_sha256":"3271658b7196e97ffc0f8656e659c24b8928a9fe1b56da53c9a7184eae54ac60"}',1.79869058204601097112e+09);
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
INSERT INTO "onceward_events" VALUES('53157742-3917-49cb-a1fd-89bebc639eee',1,'session/created',1.79868968121998453139e+09,'{"session":"chat"}');
INSERT INTO "onceward_events" VALUES('53157742-3917-49cb-a1fd-89bebc639eee',2,'turn/start',1.79868968121998453139e+09,'{"agent":"reporter","message":{"role":"user","parts":[{"text":"Report.","opaque":null,"kind":"text"},{"artifact_id":"2f8afd91-cfca-5651-af44-2a96885c35dc","media_type":"image/png","name":"receipt.png","kind":"file"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('22779ff0-12e6-4388-b912-bb996c81bf5a',1,'session/created',1.79868968124999856943e+09,'{"session":"refunder"}');
INSERT INTO "onceward_events" VALUES('22779ff0-12e6-4388-b912-bb996c81bf5a',2,'turn/start',1.79868968124999856943e+09,'{"agent":"refunder","message":{"role":"user","parts":[{"text":"Go.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('53f6769c-0acb-4958-ab1e-d7c041eb175f',1,'session/created',1.79868968125901079182e+09,'{"session":"mailer"}');
INSERT INTO "onceward_events" VALUES('53f6769c-0acb-4958-ab1e-d7c041eb175f',2,'turn/start',1.79868968125901079182e+09,'{"agent":"mailer","message":{"role":"user","parts":[{"text":"Go.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('a39d2c77-4289-4fb6-9264-d56b7f09e57b',1,'session/created',1.79868968128001236912e+09,'{"session":"lead"}');
INSERT INTO "onceward_events" VALUES('a39d2c77-4289-4fb6-9264-d56b7f09e57b',2,'turn/start',1.79868968128001236912e+09,'{"agent":"lead","message":{"role":"user","parts":[{"text":"Go.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('37c0c879-0fb6-48ff-9c4b-273dbf63d071',1,'session/created',1.79868968128600716593e+09,'{"session":"planner"}');
INSERT INTO "onceward_events" VALUES('37c0c879-0fb6-48ff-9c4b-273dbf63d071',2,'turn/start',1.79868968128600716593e+09,'{"agent":"planner","message":{"role":"user","parts":[{"text":"Go.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38',1,'session/created',1.79868968134901237483e+09,'{"session":"assignment:a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38"}');
INSERT INTO "onceward_events" VALUES('a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38',2,'turn/start',1.79868968134901237483e+09,'{"agent":"worker","message":{"role":"user","parts":[{"text":"{\"ticket\": \"5de6eb26-7b83-52b5-8ee4-9efa710341ee\", \"revision\": 2, \"contract\": {\"title\": \"Pay\", \"objective\": \"It is paid.\", \"constraints\": [], \"acceptance_criteria\": [], \"user_must_accept\": false, \"tools\": []}, \"workspace\": null, \"part_of\": null, \"dependencies\": [], \"feedback\": null}","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('ebd1890e-6bb7-4117-9197-2eba710027a3',1,'session/created',1.79868968143800783158e+09,'{"session":"script:4c0754ef-b7db-4e97-9b2a-fa5cb7f73846"}');
INSERT INTO "onceward_events" VALUES('ebd1890e-6bb7-4117-9197-2eba710027a3',2,'turn/start',1.79868968143800783158e+09,'{"agent":"@scripts","message":{"role":"user","parts":[{"text":"script","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('ebd1890e-6bb7-4117-9197-2eba710027a3',3,'script/record',1.79868968146798157694e+09,'{"id":"b2317cc5-b157-59f3-bd09-ba174257acee","kind":"start","action":0,"name":"script","value":"d9a1a25c18505ae336370d05f6a7040c16f413df125d73b5d8d6aa46633f5e3f","enterable":false,"by":null,"reason":null,"checksum":"6107306ba3104a5967fec26f67f225df9132d6d37338b1d1b2119b9ee06744c9"}');
INSERT INTO "onceward_events" VALUES('ebd1890e-6bb7-4117-9197-2eba710027a3',4,'script/entered',1.79868968158900284764e+09,'{"checkpoint":null,"replaying":0}');
INSERT INTO "onceward_events" VALUES('ebd1890e-6bb7-4117-9197-2eba710027a3',5,'tool/call',1.79868968170398926733e+09,'{"effect":"1.0","call_id":"action-1","tool":"pay","arguments":{}}');
INSERT INTO "onceward_events" VALUES('ebd1890e-6bb7-4117-9197-2eba710027a3',6,'script/record',1.79868968170398926733e+09,'{"id":"25be60ae-5892-537e-a99d-8ee1463103ca","kind":"marker","action":1,"name":"pay","value":null,"enterable":false,"by":null,"reason":null,"checksum":"9476cf2f35920689af1cfe5ada276effd5f19b0ab941b56cc76660cdaf2fdf8e"}');
INSERT INTO "onceward_events" VALUES('ebd1890e-6bb7-4117-9197-2eba710027a3',7,'tool/admitted',1.79868968170398926733e+09,'{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO "onceward_events" VALUES('ebd1890e-6bb7-4117-9197-2eba710027a3',8,'tool/result',1.79868968172301959985e+09,'{"effect":"1.0","call_id":"action-1","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO "onceward_events" VALUES('ebd1890e-6bb7-4117-9197-2eba710027a3',9,'script/record',1.79868968172301959985e+09,'{"id":"bc4f6eeb-9063-59bd-9d2d-f3e7c01d048f","kind":"receipt","action":1,"name":"pay","value":null,"enterable":false,"by":null,"reason":null,"checksum":"47686e51ce96eead61ce17ba323945920c16a2d22a236a75b7f1b83d6dbfa3ef"}');
INSERT INTO "onceward_events" VALUES('ebd1890e-6bb7-4117-9197-2eba710027a3',10,'script/record',1.79868968172700262071e+09,'{"id":"ebc96aaf-d0c8-5a34-b8e2-b5f602a1c118","kind":"checkpoint","action":1,"name":"paid","value":1,"enterable":false,"by":null,"reason":null,"checksum":"1b1c146f840714e41b535e7dfd3fa080ecded638bb1f907cafd871194e3a463b"}');
INSERT INTO "onceward_events" VALUES('ebd1890e-6bb7-4117-9197-2eba710027a3',11,'script/record',1.79868968174301528933e+09,'{"id":"a299bbb7-3bed-5151-a456-c2774d5a9cda","kind":"result","action":1,"name":null,"value":"c3718763-55f6-5a16-b492-e3ff55146064","enterable":false,"by":null,"reason":null,"checksum":"3c83f003c5ebde4692f78b41c14b460b109a543a6b3c4305f05572de14e478e2"}');
INSERT INTO "onceward_events" VALUES('ebd1890e-6bb7-4117-9197-2eba710027a3',12,'turn/end',1.79868968174301528933e+09,'{"outcome":"completed","text":null,"output":7,"error":null,"finish_reason":null,"model":null}');
INSERT INTO "onceward_events" VALUES('a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38',3,'step/start',1.79868968184701800341e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38',4,'model/request',1.79868968184701800341e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38',5,'assistant/message',1.7986896818629906177e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"submit_work","arguments":{"summary":"Paid.","evidence":["A receipt."]},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38',6,'tool/call',1.7986896818629906177e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"submit_work","arguments":{"summary":"Paid.","evidence":["A receipt."]}}');
INSERT INTO "onceward_events" VALUES('a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38',7,'tool/result',1.79868968190499401091e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"submit_work","status":"ok","content":"{\"submission\":\"f11a15d1-3c3c-5d5a-9f78-837667b5232e\"}","source":"tool","media_type":"application/json","code":null,"artifact_id":null,"ends_turn":true,"images":[],"notice":null,"opaque":null}');
INSERT INTO "onceward_events" VALUES('a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38',8,'turn/end',1.79868968190700554855e+09,'{"outcome":"completed","text":"","output":null,"error":null,"finish_reason":"tool_call","model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('37c0c879-0fb6-48ff-9c4b-273dbf63d071',3,'step/start',1.79868968198698902126e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('37c0c879-0fb6-48ff-9c4b-273dbf63d071',4,'model/request',1.79868968198698902126e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('37c0c879-0fb6-48ff-9c4b-273dbf63d071',5,'assistant/message',1.79868968199600124356e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"propose_plan","arguments":{"title":"Pay","steps":["Pay"]},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('37c0c879-0fb6-48ff-9c4b-273dbf63d071',6,'tool/call',1.79868968199600124356e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"propose_plan","arguments":{"title":"Pay","steps":["Pay"]}}');
INSERT INTO "onceward_events" VALUES('37c0c879-0fb6-48ff-9c4b-273dbf63d071',7,'tool/result',1.79868968200899648668e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"propose_plan","status":"ok","content":"{\"proposal_id\":\"e3d320c6-4739-420f-9fb4-469c3760ef2d\",\"revision\":1,\"status\":\"pending\"}","source":"tool","media_type":"application/json","code":null,"artifact_id":null,"ends_turn":true,"images":[],"notice":null,"opaque":null}');
INSERT INTO "onceward_events" VALUES('37c0c879-0fb6-48ff-9c4b-273dbf63d071',8,'turn/end',1.7986896820139856338e+09,'{"outcome":"completed","text":"","output":null,"error":null,"finish_reason":"tool_call","model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('a39d2c77-4289-4fb6-9264-d56b7f09e57b',3,'step/start',1.79868968204198789598e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('a39d2c77-4289-4fb6-9264-d56b7f09e57b',4,'model/request',1.79868968204198789598e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('a39d2c77-4289-4fb6-9264-d56b7f09e57b',5,'assistant/message',1.79868968204601097104e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"payer","arguments":{"task":"Pay."},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('a39d2c77-4289-4fb6-9264-d56b7f09e57b',6,'tool/call',1.79868968204601097104e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"payer","arguments":{"task":"Pay."}}');
INSERT INTO "onceward_events" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b',1,'session/created',1.79868968206801867486e+09,'{"session":"delegate:ec42feb8-374a-5346-a157-637ae4b9032b"}');
INSERT INTO "onceward_events" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b',2,'turn/start',1.79868968206801867486e+09,'{"agent":"payer","message":{"role":"user","parts":[{"text":"Pay.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('a39d2c77-4289-4fb6-9264-d56b7f09e57b',7,'wait/start',1.79868968209400916097e+09,'{"id":"w7","kind":"child","effect":"1.0","data":{"child_id":"ec42feb8-374a-5346-a157-637ae4b9032b","agent":"payer"},"seconds":null,"outlasts_stop":true,"schema":null}');
INSERT INTO "onceward_events" VALUES('53f6769c-0acb-4958-ab1e-d7c041eb175f',3,'step/start',1.79868968213400101663e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('53f6769c-0acb-4958-ab1e-d7c041eb175f',4,'model/request',1.79868968213400101663e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('53f6769c-0acb-4958-ab1e-d7c041eb175f',5,'assistant/message',1.79868968214498472211e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"email","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('53f6769c-0acb-4958-ab1e-d7c041eb175f',6,'tool/call',1.79868968214498472211e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"email","arguments":{}}');
INSERT INTO "onceward_events" VALUES('53f6769c-0acb-4958-ab1e-d7c041eb175f',7,'tool/admitted',1.79868968214498472211e+09,'{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO "onceward_events" VALUES('53f6769c-0acb-4958-ab1e-d7c041eb175f',8,'effect/unknown',1.7986896821819992066e+09,'{"effect":"1.0","attempt":1,"cause":"exception","detail":"ConnectionError"}');
INSERT INTO "onceward_events" VALUES('53f6769c-0acb-4958-ab1e-d7c041eb175f',9,'run/held',1.7986896821819992066e+09,'{"effect":"1.0","attempt":1,"reason":"no_reconciler","detail":""}');
INSERT INTO "onceward_events" VALUES('22779ff0-12e6-4388-b912-bb996c81bf5a',3,'step/start',1.79868968220400667189e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('22779ff0-12e6-4388-b912-bb996c81bf5a',4,'model/request',1.79868968220400667189e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('22779ff0-12e6-4388-b912-bb996c81bf5a',5,'assistant/message',1.79868968222500824928e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"refund","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('22779ff0-12e6-4388-b912-bb996c81bf5a',6,'tool/call',1.79868968222500824928e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"refund","arguments":{}}');
INSERT INTO "onceward_events" VALUES('22779ff0-12e6-4388-b912-bb996c81bf5a',7,'wait/start',1.79868968222500824928e+09,'{"id":"w7","kind":"approval","effect":"1.0","data":{"tool":"refund","arguments":{}},"seconds":null,"outlasts_stop":false,"schema":{"additionalProperties":false,"properties":{},"type":"object"}}');
INSERT INTO "onceward_events" VALUES('53157742-3917-49cb-a1fd-89bebc639eee',3,'step/start',1.79868968225099897387e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('53157742-3917-49cb-a1fd-89bebc639eee',4,'model/request',1.79868968225099897387e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('53157742-3917-49cb-a1fd-89bebc639eee',5,'assistant/message',1.79868968226198244091e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"report","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('53157742-3917-49cb-a1fd-89bebc639eee',6,'tool/call',1.79868968226198244091e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"report","arguments":{}}');
INSERT INTO "onceward_events" VALUES('53157742-3917-49cb-a1fd-89bebc639eee',7,'tool/admitted',1.79868968226198244091e+09,'{"effect":"1.0","attempt":1,"epoch":1,"recovery":"read_only"}');
INSERT INTO "onceward_events" VALUES('53157742-3917-49cb-a1fd-89bebc639eee',8,'tool/result',1.79868968227698945998e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"report","status":"ok","content":"[This result is stored as artifact 4081a620-a488-53cb-8b21-2bb42e022455: 73100 bytes of text/plain; charset=utf-8, SHA-256 7fff74fa802f2807e73336f6c4a70b3de73f16cf5f94f9a48fff5067eda2e6ea. Use read_artifact to read it.]\n[Preview]\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with NUL \u0000 and 😀.\nA line of the report, with \n[End of preview. The result goes on.]","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":"4081a620-a488-53cb-8b21-2bb42e022455","ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO "onceward_events" VALUES('53157742-3917-49cb-a1fd-89bebc639eee',9,'step/start',1.79868968227698945998e+09,'{"step":2}');
INSERT INTO "onceward_events" VALUES('53157742-3917-49cb-a1fd-89bebc639eee',10,'model/tools',1.79868968227698945998e+09,'{"digest":"20a4fc005567f8e31ba860d6e651f952"}');
INSERT INTO "onceward_events" VALUES('53157742-3917-49cb-a1fd-89bebc639eee',11,'model/request',1.79868968227698945998e+09,'{"effect":"2","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('53157742-3917-49cb-a1fd-89bebc639eee',12,'assistant/message',1.79868968229501390455e+09,'{"effect":"2","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('53157742-3917-49cb-a1fd-89bebc639eee',13,'turn/end',1.79868968229501390455e+09,'{"outcome":"completed","text":"done","output":null,"error":null,"finish_reason":"stop","model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b',3,'step/start',1.79868968238598108287e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b',4,'model/request',1.79868968238598108287e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b',5,'assistant/message',1.79868968239700508112e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b',6,'tool/call',1.79868968239700508112e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{}}');
INSERT INTO "onceward_events" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b',7,'tool/admitted',1.79868968239700508112e+09,'{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO "onceward_events" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b',8,'tool/result',1.79868968240501141543e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO "onceward_events" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b',9,'step/start',1.79868968240501141543e+09,'{"step":2}');
INSERT INTO "onceward_events" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b',10,'model/request',1.79868968240501141543e+09,'{"effect":"2","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b',11,'assistant/message',1.79868968241301774974e+09,'{"effect":"2","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b',12,'turn/end',1.79868968241301774974e+09,'{"outcome":"completed","text":"done","output":null,"error":null,"finish_reason":"stop","model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('a39d2c77-4289-4fb6-9264-d56b7f09e57b',8,'wait/end',1.79868968251798605918e+09,'{"id":"w7","outcome":"answered","value":null,"by":null,"reason":null}');
INSERT INTO "onceward_events" VALUES('a39d2c77-4289-4fb6-9264-d56b7f09e57b',9,'tool/result',1.79868968253001570694e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"payer","status":"ok","content":"done","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO "onceward_events" VALUES('a39d2c77-4289-4fb6-9264-d56b7f09e57b',10,'step/start',1.79868968253898763661e+09,'{"step":2}');
INSERT INTO "onceward_events" VALUES('a39d2c77-4289-4fb6-9264-d56b7f09e57b',11,'model/request',1.79868968253898763661e+09,'{"effect":"2","attempt":1,"epoch":2,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('a39d2c77-4289-4fb6-9264-d56b7f09e57b',12,'assistant/message',1.79868968254598832123e+09,'{"effect":"2","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('a39d2c77-4289-4fb6-9264-d56b7f09e57b',13,'turn/end',1.79868968254598832123e+09,'{"outcome":"completed","text":"done","output":null,"error":null,"finish_reason":"stop","model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('a615b81e-2b1e-4598-882c-c7d908d00381',1,'turn/start',1.79868968262601184844e+09,'{"agent":"payer","message":{"role":"user","parts":[{"text":"Never mind.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('a615b81e-2b1e-4598-882c-c7d908d00381',2,'run/stop-requested',1.79868968266801548001e+09,'{"by":null,"reason":null}');
INSERT INTO "onceward_events" VALUES('a615b81e-2b1e-4598-882c-c7d908d00381',3,'step/start',1.79868968285300731653e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('a615b81e-2b1e-4598-882c-c7d908d00381',4,'model/effect-not-started',1.79868968285300731653e+09,'{"effect":"1","reason":"fenced"}');
INSERT INTO "onceward_events" VALUES('a615b81e-2b1e-4598-882c-c7d908d00381',5,'turn/end',1.79868968285300731653e+09,'{"outcome":"interrupted","text":null,"output":null,"error":null,"finish_reason":null,"model":null}');
INSERT INTO "onceward_events" VALUES('eba577d5-378b-5795-86f0-88aeedde5a0c',1,'turn/start',1.79868968290901184081e+09,'{"agent":"payer","message":{"role":"user","parts":[{"text":"This plan has been approved.\n\n","opaque":null,"kind":"text"},{"text":"{\n \"title\": \"Pay\",\n \"steps\": {\n  \"1\": \"Pay\"\n }\n}","opaque":null,"kind":"text"},{"text":"\n\nCarry out only these steps. Call report_step as you start and finish each. The plan is complete only when every step is reported as done or skipped.","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('c57fbdf1-9a7c-4100-a267-ac56783820d1',1,'turn/start',1.79868968291701817512e+09,'{"agent":"payer","message":{"role":"user","parts":[{"text":"Pay.","opaque":null,"kind":"text"},{"artifact_id":"7f5ecff1-49c3-52b0-a696-81486c7bebe4","media_type":"image/png","name":"receipt.png","kind":"file"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('eaa1733f-7701-4e63-834f-76a18e8e14a9',1,'session/created',1.79868968308398580547e+09,'{"session":"paying"}');
INSERT INTO "onceward_events" VALUES('eaa1733f-7701-4e63-834f-76a18e8e14a9',2,'turn/start',1.79868968308398580547e+09,'{"agent":"paying","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('20206c1e-9fd9-45b9-b9d2-71ffa961a125',1,'session/created',1.79868968309400367733e+09,'{"session":"editing"}');
INSERT INTO "onceward_events" VALUES('20206c1e-9fd9-45b9-b9d2-71ffa961a125',2,'turn/start',1.79868968309400367733e+09,'{"agent":"editing","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('f0bfc450-ba68-4eab-8006-3e61a2b169ea',1,'session/created',1.79868968310699915884e+09,'{"session":"exporting"}');
INSERT INTO "onceward_events" VALUES('f0bfc450-ba68-4eab-8006-3e61a2b169ea',2,'turn/start',1.79868968310699915884e+09,'{"agent":"exporting","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('b2626e55-e175-42a1-ad1c-4d15804692c3',1,'session/created',1.79868968311999440187e+09,'{"session":"asking"}');
INSERT INTO "onceward_events" VALUES('b2626e55-e175-42a1-ad1c-4d15804692c3',2,'turn/start',1.79868968311999440187e+09,'{"agent":"asking","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('6bfabca9-97d3-43db-92db-7388e0bbacb9',1,'session/created',1.79868968313999032975e+09,'{"session":"gated"}');
INSERT INTO "onceward_events" VALUES('6bfabca9-97d3-43db-92db-7388e0bbacb9',2,'turn/start',1.79868968313999032975e+09,'{"agent":"gated","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('fa6712bd-5707-4a4a-97dd-e1860be66c4f',1,'session/created',1.79868968315000820161e+09,'{"session":"pydantic-ai"}');
INSERT INTO "onceward_events" VALUES('fa6712bd-5707-4a4a-97dd-e1860be66c4f',2,'turn/start',1.79868968315000820161e+09,'{"agent":"pydantic-ai","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('e07edb73-07f5-46bd-a137-cc5922b16d3d',1,'session/created',1.79868968316199779513e+09,'{"session":"openai-agents"}');
INSERT INTO "onceward_events" VALUES('e07edb73-07f5-46bd-a137-cc5922b16d3d',2,'turn/start',1.79868968316199779513e+09,'{"agent":"openai-agents","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('e6df1726-98b6-4f83-ab9e-73ffadcf9395',1,'session/created',1.79868968316899824136e+09,'{"session":"langchain"}');
INSERT INTO "onceward_events" VALUES('e6df1726-98b6-4f83-ab9e-73ffadcf9395',2,'turn/start',1.79868968316899824136e+09,'{"agent":"langchain","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('c57696c2-ab70-4754-b40b-d0d3f3159200',1,'session/created',1798689683.19,'{"session":"second"}');
INSERT INTO "onceward_events" VALUES('c57696c2-ab70-4754-b40b-d0d3f3159200',2,'turn/start',1798689683.19,'{"agent":"gated","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('4ad4e90c-38dc-48d7-9423-34c2782ba31e',1,'session/created',1.79868968320001816748e+09,'{"session":"failing"}');
INSERT INTO "onceward_events" VALUES('4ad4e90c-38dc-48d7-9423-34c2782ba31e',2,'turn/start',1.79868968320001816748e+09,'{"agent":"paying","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('f6d5feeb-0f33-42b9-bc53-4b5a8d5732d6',1,'turn/start',1.79868968324198126793e+09,'{"agent":"paying","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('cf19ddad-4221-4750-b05e-dcc85afdc113',1,'session/created',1.79868968326600050925e+09,'{"session":"workflow:cf19ddad-4221-4750-b05e-dcc85afdc113"}');
INSERT INTO "onceward_events" VALUES('cf19ddad-4221-4750-b05e-dcc85afdc113',2,'turn/start',1.79868968326600050925e+09,'{"agent":"fulfil","message":{"role":"user","parts":[{"text":"{\"order\": \"7\"}","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('eaa1733f-7701-4e63-834f-76a18e8e14a9',3,'step/start',1.79868968344198012351e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('eaa1733f-7701-4e63-834f-76a18e8e14a9',4,'model/request',1.79868968344198012351e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('eaa1733f-7701-4e63-834f-76a18e8e14a9',5,'assistant/message',1.79868968346998238565e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('eaa1733f-7701-4e63-834f-76a18e8e14a9',6,'tool/call',1.79868968346998238565e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{}}');
INSERT INTO "onceward_events" VALUES('eaa1733f-7701-4e63-834f-76a18e8e14a9',7,'tool/admitted',1.79868968346998238565e+09,'{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO "onceward_events" VALUES('eaa1733f-7701-4e63-834f-76a18e8e14a9',8,'tool/result',1.79868968348599529271e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO "onceward_events" VALUES('eaa1733f-7701-4e63-834f-76a18e8e14a9',9,'step/start',1.79868968348599529271e+09,'{"step":2}');
INSERT INTO "onceward_events" VALUES('eaa1733f-7701-4e63-834f-76a18e8e14a9',10,'model/request',1.79868968348599529271e+09,'{"effect":"2","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('eaa1733f-7701-4e63-834f-76a18e8e14a9',11,'assistant/message',1.79868968349500751502e+09,'{"effect":"2","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('eaa1733f-7701-4e63-834f-76a18e8e14a9',12,'turn/end',1.79868968349500751502e+09,'{"outcome":"completed","text":"done","output":null,"error":null,"finish_reason":"stop","model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('20206c1e-9fd9-45b9-b9d2-71ffa961a125',3,'step/start',1.79868968351500320432e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('20206c1e-9fd9-45b9-b9d2-71ffa961a125',4,'model/request',1.79868968351500320432e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('20206c1e-9fd9-45b9-b9d2-71ffa961a125',5,'assistant/message',1.79868968352799868588e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"refund","arguments":{"cents":900},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('20206c1e-9fd9-45b9-b9d2-71ffa961a125',6,'tool/call',1.79868968352799868588e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"refund","arguments":{"cents":900}}');
INSERT INTO "onceward_events" VALUES('20206c1e-9fd9-45b9-b9d2-71ffa961a125',7,'wait/start',1.79868968352799868588e+09,'{"id":"w7","kind":"approval","effect":"1.0","data":{"tool":"refund","arguments":{"cents":900}},"seconds":null,"outlasts_stop":false,"schema":{"additionalProperties":false,"properties":{"cents":{"type":"integer"}},"required":["cents"],"type":"object"}}');
INSERT INTO "onceward_events" VALUES('f0bfc450-ba68-4eab-8006-3e61a2b169ea',3,'step/start',1.79868968353898239136e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('f0bfc450-ba68-4eab-8006-3e61a2b169ea',4,'model/request',1.79868968353898239136e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('f0bfc450-ba68-4eab-8006-3e61a2b169ea',5,'assistant/message',1.79868968354099392891e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"export","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('f0bfc450-ba68-4eab-8006-3e61a2b169ea',6,'tool/call',1.79868968354099392891e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"export","arguments":{}}');
INSERT INTO "onceward_events" VALUES('f0bfc450-ba68-4eab-8006-3e61a2b169ea',7,'tool/admitted',1.79868968354099392891e+09,'{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO "onceward_events" VALUES('f0bfc450-ba68-4eab-8006-3e61a2b169ea',8,'wait/start',1.79868968355000615117e+09,'{"id":"w8","kind":"job","effect":"1.0","data":{"tool":"export","arguments":{},"effect_key":"3aaf0f5c-5381-5299-8cca-c2adbe21b268"},"seconds":283824000.0,"outlasts_stop":true,"schema":null}');
INSERT INTO "onceward_events" VALUES('b2626e55-e175-42a1-ad1c-4d15804692c3',3,'step/start',1.79868968356799030297e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('b2626e55-e175-42a1-ad1c-4d15804692c3',4,'model/request',1.79868968356799030297e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('b2626e55-e175-42a1-ad1c-4d15804692c3',5,'assistant/message',1.79868968357499098773e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"ask_user","arguments":{"question":"Which?","choices":["this","that"]},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('b2626e55-e175-42a1-ad1c-4d15804692c3',6,'tool/call',1.79868968357499098773e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"ask_user","arguments":{"question":"Which?","choices":["this","that"]}}');
INSERT INTO "onceward_events" VALUES('b2626e55-e175-42a1-ad1c-4d15804692c3',7,'wait/start',1.79868968357499098773e+09,'{"id":"w7","kind":"question","effect":"1.0","data":{"question":"Which?","choices":["this","that"]},"seconds":null,"outlasts_stop":false,"schema":null}');
INSERT INTO "onceward_events" VALUES('6bfabca9-97d3-43db-92db-7388e0bbacb9',3,'step/start',1.79868968359100365635e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('6bfabca9-97d3-43db-92db-7388e0bbacb9',4,'model/request',1.79868968359100365635e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('6bfabca9-97d3-43db-92db-7388e0bbacb9',5,'assistant/message',1.79868968360798215863e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('6bfabca9-97d3-43db-92db-7388e0bbacb9',6,'turn/end',1.79868968360798215863e+09,'{"outcome":"completed","text":"done","output":null,"error":null,"finish_reason":"stop","model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('fa6712bd-5707-4a4a-97dd-e1860be66c4f',3,'step/start',1.79868968835798645022e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('fa6712bd-5707-4a4a-97dd-e1860be66c4f',4,'model/request',1.79868968835798645022e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"function:function::stream"}');
INSERT INTO "onceward_events" VALUES('fa6712bd-5707-4a4a-97dd-e1860be66c4f',5,'assistant/message',1.79868968885200929642e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_0_0","tool":"wire","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":{"pydantic_ai":{"model_name":"function::stream"}},"version":1},"model":"function:function::stream","input_tokens":50,"output_tokens":1,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":0,"reasoning_tokens":0,"cost":null}');
INSERT INTO "onceward_events" VALUES('fa6712bd-5707-4a4a-97dd-e1860be66c4f',6,'tool/call',1.79868968885200929642e+09,'{"effect":"1.0","call_id":"call_0_0","tool":"wire","arguments":{}}');
INSERT INTO "onceward_events" VALUES('fa6712bd-5707-4a4a-97dd-e1860be66c4f',7,'wait/start',1.79868968885200929642e+09,'{"id":"w7","kind":"approval","effect":"1.0","data":{"tool":"wire","arguments":{}},"seconds":null,"outlasts_stop":false,"schema":{"additionalProperties":false,"properties":{},"type":"object"}}');
INSERT INTO "onceward_events" VALUES('e07edb73-07f5-46bd-a137-cc5922b16d3d',3,'step/start',1.79868968903201222422e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('e07edb73-07f5-46bd-a137-cc5922b16d3d',4,'model/request',1.79868968903201222422e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"openai:Model"}');
INSERT INTO "onceward_events" VALUES('e07edb73-07f5-46bd-a137-cc5922b16d3d',5,'assistant/message',1.79868968919998550417e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_0_0","tool":"wire","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":{"openai_agents":[{"arguments":"{}","call_id":"call_0_0","name":"wire","type":"function_call"}]},"version":1},"model":"openai:Model","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('e07edb73-07f5-46bd-a137-cc5922b16d3d',6,'tool/call',1.79868968919998550417e+09,'{"effect":"1.0","call_id":"call_0_0","tool":"wire","arguments":{}}');
INSERT INTO "onceward_events" VALUES('e07edb73-07f5-46bd-a137-cc5922b16d3d',7,'wait/start',1.79868968919998550417e+09,'{"id":"w7","kind":"approval","effect":"1.0","data":{"tool":"wire","arguments":{}},"seconds":null,"outlasts_stop":false,"schema":{"properties":{},"title":"wire_args","type":"object","additionalProperties":false,"required":[]}}');
INSERT INTO "onceward_events" VALUES('e6df1726-98b6-4f83-ab9e-73ffadcf9395',3,'step/start',1.79868968944399952886e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('e6df1726-98b6-4f83-ab9e-73ffadcf9395',4,'model/request',1.79868968944399952886e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"model:scripted"}');
INSERT INTO "onceward_events" VALUES('e6df1726-98b6-4f83-ab9e-73ffadcf9395',5,'assistant/message',1.79868968947900247576e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_0_0","tool":"wire","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":{"langchain":{"response_metadata":{},"content":"","id":"lc_run--01a2ca42-8f69-730d-bad6-2a1c179acc7d-0","additional_kwargs":{},"usage_metadata":null}},"version":1},"model":"model:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('e6df1726-98b6-4f83-ab9e-73ffadcf9395',6,'tool/call',1.79868968947900247576e+09,'{"effect":"1.0","call_id":"call_0_0","tool":"wire","arguments":{}}');
INSERT INTO "onceward_events" VALUES('e6df1726-98b6-4f83-ab9e-73ffadcf9395',7,'wait/start',1.79868968947900247576e+09,'{"id":"w7","kind":"approval","effect":"1.0","data":{"tool":"wire","arguments":{}},"seconds":null,"outlasts_stop":false,"schema":{"properties":{},"title":"wire","type":"object"}}');
INSERT INTO "onceward_events" VALUES('c57696c2-ab70-4754-b40b-d0d3f3159200',3,'step/start',1.79868968951899409289e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('c57696c2-ab70-4754-b40b-d0d3f3159200',4,'wait/start',1.79868968951899409289e+09,'{"id":"w4","kind":"gate","effect":"1","data":{"gate":"slow","gate_kind":"rate"},"seconds":null,"outlasts_stop":false,"schema":null}');
INSERT INTO "onceward_events" VALUES('4ad4e90c-38dc-48d7-9423-34c2782ba31e',3,'step/start',1.79868968954200744627e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('4ad4e90c-38dc-48d7-9423-34c2782ba31e',4,'model/request',1.79868968954200744627e+09,'{"effect":"1","attempt":1,"epoch":1,"model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('4ad4e90c-38dc-48d7-9423-34c2782ba31e',5,'assistant/message',1.79868968955898571012e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":null,"reasoning_tokens":null,"cost":null}');
INSERT INTO "onceward_events" VALUES('4ad4e90c-38dc-48d7-9423-34c2782ba31e',6,'tool/call',1.79868968955898571012e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{}}');
INSERT INTO "onceward_events" VALUES('4ad4e90c-38dc-48d7-9423-34c2782ba31e',7,'tool/admitted',1.79868968955898571012e+09,'{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO "onceward_events" VALUES('4ad4e90c-38dc-48d7-9423-34c2782ba31e',8,'tool/result',1.79868968956498050688e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO "onceward_events" VALUES('4ad4e90c-38dc-48d7-9423-34c2782ba31e',9,'step/start',1.79868968956498050688e+09,'{"step":2}');
INSERT INTO "onceward_events" VALUES('4ad4e90c-38dc-48d7-9423-34c2782ba31e',10,'run/failing',1.79868968956598639487e+09,'{"error":{"code":"step_limit","message":"The run reached its limit of 1 steps. Raise Limits(steps=...) if it needs more."}}');
INSERT INTO "onceward_events" VALUES('4ad4e90c-38dc-48d7-9423-34c2782ba31e',11,'turn/end',1.79868968956598639487e+09,'{"outcome":"failed","text":null,"output":null,"error":{"code":"step_limit","message":"The run reached its limit of 1 steps. Raise Limits(steps=...) if it needs more."},"finish_reason":"tool_call","model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('cf19ddad-4221-4750-b05e-dcc85afdc113',3,'tool/call',1.79868968958899974825e+09,'{"effect":"1.0","call_id":"","tool":"pay","arguments":{}}');
INSERT INTO "onceward_events" VALUES('cf19ddad-4221-4750-b05e-dcc85afdc113',4,'tool/admitted',1.79868968958899974825e+09,'{"effect":"1.0","attempt":1,"epoch":1,"recovery":"reconcile"}');
INSERT INTO "onceward_events" VALUES('cf19ddad-4221-4750-b05e-dcc85afdc113',5,'tool/result',1.79868968960199499124e+09,'{"effect":"1.0","call_id":"","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO "onceward_events" VALUES('cf19ddad-4221-4750-b05e-dcc85afdc113',6,'tool/call',1.79868968960199499124e+09,'{"effect":"1.1","call_id":"","tool":"flow:event","arguments":{"name":"shipped"}}');
INSERT INTO "onceward_events" VALUES('cf19ddad-4221-4750-b05e-dcc85afdc113',7,'wait/start',1.79868968961301898962e+09,'{"id":"w7","kind":"event","effect":"1.1","data":{"name":"shipped"},"seconds":null,"outlasts_stop":false,"schema":null}');
INSERT INTO "onceward_events" VALUES('4d37ebf9-b687-56b7-ab61-0f3d2c5f797b',1,'turn/start',1.7986896830839860439e+09,'{"agent":"paying","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('4d37ebf9-b687-56b7-ab61-0f3d2c5f797b',2,'step/start',1798689683.44198,'{"step":1}');
INSERT INTO "onceward_events" VALUES('4d37ebf9-b687-56b7-ab61-0f3d2c5f797b',3,'assistant/message',1.79868968346998190886e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":0,"reasoning_tokens":0,"cost":"0"}');
INSERT INTO "onceward_events" VALUES('4d37ebf9-b687-56b7-ab61-0f3d2c5f797b',4,'tool/call',1.79868968346998190886e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{}}');
INSERT INTO "onceward_events" VALUES('4d37ebf9-b687-56b7-ab61-0f3d2c5f797b',5,'tool/result',1.79868968348599505427e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO "onceward_events" VALUES('4d37ebf9-b687-56b7-ab61-0f3d2c5f797b',6,'step/start',1.79868968348599505427e+09,'{"step":2}');
INSERT INTO "onceward_events" VALUES('4d37ebf9-b687-56b7-ab61-0f3d2c5f797b',7,'assistant/message',1.7986896834950079918e+09,'{"effect":"2","attempt":1,"message":{"role":"assistant","parts":[{"text":"done","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"stop","finish_detail":null,"cached_tokens":0,"reasoning_tokens":0,"cost":"0"}');
INSERT INTO "onceward_events" VALUES('4d37ebf9-b687-56b7-ab61-0f3d2c5f797b',8,'turn/end',1.7986896834950079918e+09,'{"outcome":"completed","text":"done","output":null,"error":null,"finish_reason":"stop","model":"scripted:scripted"}');
INSERT INTO "onceward_events" VALUES('8d7a5a62-c0d4-56d2-8d39-7f02dfac7a5e',1,'turn/start',1.7986896830839860439e+09,'{"agent":"paying","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('8d7a5a62-c0d4-56d2-8d39-7f02dfac7a5e',2,'step/start',1798689683.44198,'{"step":1}');
INSERT INTO "onceward_events" VALUES('8d7a5a62-c0d4-56d2-8d39-7f02dfac7a5e',3,'assistant/message',1.79868968346998190886e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":0,"reasoning_tokens":0,"cost":"0"}');
INSERT INTO "onceward_events" VALUES('8d7a5a62-c0d4-56d2-8d39-7f02dfac7a5e',4,'tool/call',1.79868968346998190886e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{}}');
INSERT INTO "onceward_events" VALUES('8d7a5a62-c0d4-56d2-8d39-7f02dfac7a5e',5,'tool/result',1.79868968348599505427e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO "onceward_events" VALUES('8d7a5a62-c0d4-56d2-8d39-7f02dfac7a5e',6,'run/retried',1.79868968972201108934e+09,'{"run_id":"eaa1733f-7701-4e63-834f-76a18e8e14a9","by":"bob","reason":null}');
INSERT INTO "onceward_events" VALUES('990b2f3f-9484-570e-8b2d-103d2bd3349f',1,'turn/start',1.79868968320001792905e+09,'{"agent":"paying","message":{"role":"user","parts":[{"text":"go","opaque":null,"kind":"text"}],"partial":false,"opaque":null,"version":1}}');
INSERT INTO "onceward_events" VALUES('990b2f3f-9484-570e-8b2d-103d2bd3349f',2,'step/start',1.79868968954200696944e+09,'{"step":1}');
INSERT INTO "onceward_events" VALUES('990b2f3f-9484-570e-8b2d-103d2bd3349f',3,'assistant/message',1.79868968955898594856e+09,'{"effect":"1","attempt":1,"message":{"role":"assistant","parts":[{"id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{},"opaque":null,"kind":"tool_call"}],"partial":false,"opaque":null,"version":1},"model":"scripted:scripted","input_tokens":null,"output_tokens":null,"finish_reason":"tool_call","finish_detail":null,"cached_tokens":0,"reasoning_tokens":0,"cost":"0"}');
INSERT INTO "onceward_events" VALUES('990b2f3f-9484-570e-8b2d-103d2bd3349f',4,'tool/call',1.79868968955898594856e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","arguments":{}}');
INSERT INTO "onceward_events" VALUES('990b2f3f-9484-570e-8b2d-103d2bd3349f',5,'tool/result',1.79868968956498098375e+09,'{"effect":"1.0","call_id":"call_2acf2b1f9fef0253_0","tool":"pay","status":"ok","content":"paid","source":"tool","media_type":"text/plain; charset=utf-8","code":null,"artifact_id":null,"ends_turn":false,"images":[],"notice":null,"opaque":null}');
INSERT INTO "onceward_events" VALUES('990b2f3f-9484-570e-8b2d-103d2bd3349f',6,'run/retried',1.79868968978598093994e+09,'{"run_id":"4ad4e90c-38dc-48d7-9423-34c2782ba31e","by":null,"reason":null}');
CREATE TABLE onceward_gate_passes (
	holder VARCHAR(36) NOT NULL, 
	attempt INTEGER NOT NULL, 
	gate_id TEXT NOT NULL, 
	is_place BOOLEAN NOT NULL, 
	weight BIGINT NOT NULL, 
	until FLOAT NOT NULL, 
	CONSTRAINT onceward_gate_passes_pk PRIMARY KEY (holder, attempt, gate_id)
);
INSERT INTO "onceward_gate_passes" VALUES('382c6400-9eb7-50ba-9ea9-ad96eac333e8',1,'270211805c0f36db8ab06473eb32ae56',0,1,1.79877608383199095727e+09);
CREATE TABLE onceward_gate_queue (
	run_id VARCHAR(36) NOT NULL, 
	effect TEXT NOT NULL, 
	gate_id TEXT NOT NULL, 
	"key" TEXT, 
	wait_id TEXT NOT NULL, 
	weight BIGINT NOT NULL, 
	party TEXT NOT NULL, 
	round BIGINT NOT NULL, 
	since FLOAT NOT NULL, 
	turn_until FLOAT, 
	CONSTRAINT onceward_gate_queue_pk PRIMARY KEY (run_id, effect, gate_id), 
	CONSTRAINT onceward_gate_queue_run_id_fk FOREIGN KEY(run_id) REFERENCES onceward_runs (id) ON DELETE CASCADE
);
INSERT INTO "onceward_gate_queue" VALUES('c57696c2-ab70-4754-b40b-d0d3f3159200','1','270211805c0f36db8ab06473eb32ae56',NULL,'w4',1,'low:bob',16,1.79868968949799299238e+09,NULL);
CREATE TABLE onceward_gates (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	capacity BIGINT, 
	seconds DOUBLE, 
	used BIGINT NOT NULL, 
	check_at FLOAT, 
	opens_at FLOAT, 
	paced_until FLOAT, 
	ceiling INTEGER, 
	plateau DOUBLE, 
	CONSTRAINT onceward_gates_pk PRIMARY KEY (id)
);
INSERT INTO "onceward_gates" VALUES('d5685a0ac91cdeb5771587954a353e7a','monthly','budget',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "onceward_gates" VALUES('270211805c0f36db8ab06473eb32ae56','slow','rate',1,86400.25,1,1.79877608383199095727e+09,NULL,NULL,NULL,NULL);
CREATE TABLE onceward_kept_events (
	session_id VARCHAR(36) NOT NULL, 
	number BIGINT NOT NULL, 
	run_id VARCHAR(36), 
	owner TEXT NOT NULL, 
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	created_at FLOAT NOT NULL, 
	CONSTRAINT onceward_kept_events_pk PRIMARY KEY (session_id, number), 
	CONSTRAINT onceward_kept_events_run_id_fk FOREIGN KEY(run_id) REFERENCES onceward_runs (id) ON DELETE CASCADE
);
INSERT INTO "onceward_kept_events" VALUES('998e939a-5e83-573d-a82f-8d788b4233dc',1,'cf19ddad-4221-4750-b05e-dcc85afdc113','bob','seen','"by Bob"',1.798689689984008789e+09);
CREATE TABLE onceward_notes (
	run_id VARCHAR(36) NOT NULL, 
	kind TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	effect TEXT NOT NULL, 
	attempt INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	CONSTRAINT onceward_notes_pk PRIMARY KEY (run_id, kind, subject, effect, attempt), 
	CONSTRAINT onceward_notes_run_id_fk FOREIGN KEY(run_id) REFERENCES onceward_runs (id) ON DELETE CASCADE
);
INSERT INTO "onceward_notes" VALUES('53f6769c-0acb-4958-ab1e-d7c041eb175f','traceback','tool email','1.0',1,'Traceback: ConnectionError',1.79868968218899965283e+09);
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
INSERT INTO "onceward_plan_revisions" VALUES('175dccd6-a472-505d-9a6e-0dcd1a93f5c0',1,'ec113dea-b7b4-5983-a4f0-4dc84599573b',1,'e3d320c6-4739-420f-9fb4-469c3760ef2d','propose','{"expected":null,"run_id":"37c0c879-0fb6-48ff-9c4b-273dbf63d071","by":null,"reason":null,"proposal_id":"e3d320c6-4739-420f-9fb4-469c3760ef2d","title":"Pay","steps":["Pay"]}',1.79868968199700689312e+09);
INSERT INTO "onceward_plan_revisions" VALUES('175dccd6-a472-505d-9a6e-0dcd1a93f5c0',2,'ec113dea-b7b4-5983-a4f0-4dc84599573b',1,'35effded-c397-52b3-8293-e8f2fe885a77','approve','{"expected":1,"run_id":"eba577d5-378b-5795-86f0-88aeedde5a0c","by":null,"reason":null,"proposal_id":"e3d320c6-4739-420f-9fb4-469c3760ef2d","execution_id":"35effded-c397-52b3-8293-e8f2fe885a77","grant":{"agent":"payer","tools":["pay"],"model":null,"limits":null,"language":null}}',1.79868968288700389855e+09);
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
INSERT INTO "onceward_plans" VALUES('175dccd6-a472-505d-9a6e-0dcd1a93f5c0','ec113dea-b7b4-5983-a4f0-4dc84599573b','alice','planner','planner','{"owner":"alice","planner":"planner","session":"planner","revision":2,"proposal":{"id":"e3d320c6-4739-420f-9fb4-469c3760ef2d","revision":1,"status":"approved","title":"Pay","steps":["Pay"],"digest":"6e558ff7ee03903cece9f09a8c270656663c3ae05d52466141ea5b763440cfa8","run_id":"37c0c879-0fb6-48ff-9c4b-273dbf63d071"},"execution":{"id":"35effded-c397-52b3-8293-e8f2fe885a77","status":"awaiting_admission","run_id":"eba577d5-378b-5795-86f0-88aeedde5a0c","grant":{"agent":"payer","tools":["pay"],"model":null,"limits":null,"language":null},"steps":[{"number":1,"text":"Pay","status":"pending","note":null}],"stopping":null,"reason":null,"unconfirmed":[]},"action":"approve","at":"2026-12-31T04:01:22.887004Z","by":null,"reason":null,"run_id":"eba577d5-378b-5795-86f0-88aeedde5a0c"}','{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}',NULL);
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
CREATE TABLE onceward_run_tool_sets (
	run_id VARCHAR(36) NOT NULL, 
	digest TEXT NOT NULL, 
	schemas TEXT NOT NULL, 
	CONSTRAINT onceward_run_tool_sets_pk PRIMARY KEY (run_id, digest), 
	CONSTRAINT onceward_run_tool_sets_run_id_fk FOREIGN KEY(run_id) REFERENCES onceward_runs (id) ON DELETE CASCADE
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
	ended_at FLOAT, cached_tokens BIGINT, reasoning_tokens BIGINT, cost_nanos BIGINT, usage_checksum BIGINT, priority SMALLINT DEFAULT '0' NOT NULL, dealt_until FLOAT, 
	CONSTRAINT onceward_runs_pk PRIMARY KEY (id), 
	CONSTRAINT onceward_runs_ended_ck CHECK ((ended_at IS NOT NULL) = (status IN ('completed', 'failed', 'cancelled'))), 
	CONSTRAINT onceward_runs_session_id_position_uq UNIQUE (session_id, position)
);
INSERT INTO "onceward_runs" VALUES('53157742-3917-49cb-a1fd-89bebc639eee','alice','chat','ddb6e928-af76-5c37-8b29-4d1acc6a97c9',1,'turn','reporter',NULL,'{"metadata":{"n":1},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"a12bc2f5c56039a6341c94230d63f253","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}','completed',4,13,1,'562cd472e26d807c','node-2',0,NULL,NULL,0,NULL,2,0,1,NULL,NULL,2.81813499987038085237e-03,73104,3840,1.79868968121901893616e+09,NULL,1.79868968229400825499e+09,NULL,NULL,NULL,2,0,NULL);
INSERT INTO "onceward_runs" VALUES('22779ff0-12e6-4388-b912-bb996c81bf5a','alice','refunder','f60e2749-86ff-561e-8720-153d4e710ae7',1,'turn','refunder',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"a12bc2f5c56039a6341c94230d63f253","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}','waiting',2,7,1,'62b7de4fd3d3e88e','node-2',0,NULL,NULL,0,NULL,1,0,0,NULL,NULL,1.39246999879105715081e-04,0,522,1.79868968124999856943e+09,NULL,NULL,NULL,NULL,NULL,1,0,NULL);
INSERT INTO "onceward_runs" VALUES('53f6769c-0acb-4958-ab1e-d7c041eb175f','alice','mailer','91a7a11f-783b-5999-b083-67418b07121b',1,'turn','mailer',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"a12bc2f5c56039a6341c94230d63f253","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}','reconciling',4,9,2,'2ac43924c2a654ef','node-2',0,NULL,1.79868968360698175436e+09,0,NULL,1,0,1,NULL,NULL,2.11297099986040848307e-03,0,519,1.79868968125901079182e+09,NULL,NULL,NULL,NULL,NULL,1,0,NULL);
INSERT INTO "onceward_runs" VALUES('a39d2c77-4289-4fb6-9264-d56b7f09e57b','alice','lead','d0f00e3e-b2ff-5da3-9d53-a7d224f5f59c',1,'turn','lead',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","payer"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"e3bea60132f65295dcdcd775a08eb23c","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}','completed',10,13,2,'7b7c2fd5cce80f8a','node-2',0,NULL,NULL,0,NULL,2,0,0,NULL,NULL,3.02643999930296558886e-04,0,1097,1.79868968127900648117e+09,NULL,1.79868968254598832123e+09,NULL,NULL,NULL,2,0,NULL);
INSERT INTO "onceward_runs" VALUES('37c0c879-0fb6-48ff-9c4b-273dbf63d071','alice','planner','ec113dea-b7b4-5983-a4f0-4dc84599573b',1,'turn','planner',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email","propose_plan"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"80016f28e30c7a33bc26bb9ed518d09d","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}','completed',4,8,1,'dbd01a857f7713f8','node-2',0,NULL,NULL,0,NULL,1,0,0,NULL,NULL,2.91566999749193200841e-04,0,889,1.79868968128600716593e+09,NULL,1.7986896820139856338e+09,NULL,NULL,NULL,1,0,NULL);
INSERT INTO "onceward_runs" VALUES('a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38','alice','assignment:a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38','d57ab41f-4fea-5675-9978-eb9c5b810fa8',1,'assignment','worker',NULL,'{"metadata":{"ticket":{"id":"5de6eb26-7b83-52b5-8ee4-9efa710341ee","session":"board","workspace":null}},"limits":null,"trace":{},"priority":"normal","details":{"orders":{"nonce":"5d3d444926016949ef993d70b8396ac7","directive_text":"{\"agent\":\"worker\",\"route\":null,\"model_source\":null,\"limits\":null,\"tools\":[],\"deadline\":null,\"depth\":1}","wait_id":null,"ticket_id":"5de6eb26-7b83-52b5-8ee4-9efa710341ee"}},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":24,"tool_calls":120,"seconds":900.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","read_work_plan","update_work_plan","ask_question","submit_work"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"You are working on one ticket. The first message is its packet, in JSON. Meet the contract''s objective and acceptance criteria, within its constraints. Keep your steps with update_work_plan, use ask_question if you cannot go on, and finish by calling submit_work.","model_settings":{},"live_settings":[],"tool_set":"579da3ef3951c6fea35a30afbe36ddce","output_schema":null,"history":{"turns":0,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}','completed',9,8,1,'98ad0bd564dd8416','node-2',0,NULL,NULL,0,NULL,1,0,0,NULL,NULL,1.81643999894731678068e-04,0,1173,1.79868968134800648684e+09,NULL,1.79868968190700554855e+09,NULL,NULL,NULL,1,0,NULL);
INSERT INTO "onceward_runs" VALUES('ebd1890e-6bb7-4117-9197-2eba710027a3','alice','script:4c0754ef-b7db-4e97-9b2a-fa5cb7f73846','3adf1d3a-f6c6-53d2-b349-599eb61d3acc',1,'script','@scripts',NULL,'{"metadata":{"script_id":"4c0754ef-b7db-4e97-9b2a-fa5cb7f73846","target":"till"},"limits":null,"trace":{},"priority":"normal","details":{"script_id":"4c0754ef-b7db-4e97-9b2a-fa5cb7f73846","name":"script","hash":"d9a1a25c18505ae336370d05f6a7040c16f413df125d73b5d8d6aa46633f5e3f","target":"till","permissions":["pay"],"restart":"checkpoint"},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":null,"tool_calls":10000,"seconds":600.0,"tokens":null,"spilled_bytes":67108864},"tools":["pay"],"model":"","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":null,"output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}','completed',8,12,1,'f899d70ecfa4546f','node-2',0,NULL,NULL,0,NULL,0,0,1,NULL,NULL,1.11450820999834832036e-01,1,371,1.79868968143800783158e+09,NULL,1.79868968174301528933e+09,0,0,0,0,0,NULL);
INSERT INTO "onceward_runs" VALUES('ec42feb8-374a-5346-a157-637ae4b9032b','alice','delegate:ec42feb8-374a-5346-a157-637ae4b9032b','8518da7d-4258-538d-964a-307e80e861ea',1,'delegate','payer','a39d2c77-4289-4fb6-9264-d56b7f09e57b','{"metadata":{},"limits":{"steps":24,"tool_calls":120,"seconds":900.0,"tokens":null,"spilled_bytes":67108864},"trace":{},"priority":"normal","details":{"orders":{"nonce":"9b1d1683899f14ba36a7a504eab44244","directive_text":"{\"agent\":\"payer\",\"route\":{\"provider\":\"scripted\",\"model\":\"scripted\",\"context_window\":null,\"thinking\":null,\"inherited\":false},\"model_source\":{\"agent\":\"payer\",\"run_id\":\"a39d2c77-4289-4fb6-9264-d56b7f09e57b\",\"session\":\"lead\"},\"limits\":{\"steps\":24,\"tool_calls\":120,\"seconds\":900.0,\"tokens\":null,\"spilled_bytes\":67108864},\"tools\":null,\"deadline\":\"2026-12-31T04:16:22.046011Z\",\"depth\":1}","wait_id":"w7","ticket_id":null}},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":24,"tool_calls":120,"seconds":900.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","report","pay","refund","email"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"a12bc2f5c56039a6341c94230d63f253","output_schema":null,"history":{"turns":0,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}','completed',4,12,1,'ec5dc8e6b21086d9','node-2',0,NULL,NULL,0,NULL,2,0,1,NULL,NULL,1.34019900042403605766e-03,0,1082,1.79868968206801867486e+09,NULL,1.79868968241301774974e+09,NULL,NULL,NULL,2,0,NULL);
INSERT INTO "onceward_runs" VALUES('a615b81e-2b1e-4598-882c-c7d908d00381','alice','chat','ddb6e928-af76-5c37-8b29-4d1acc6a97c9',2,'turn','payer',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}',NULL,'cancelled',2,5,0,NULL,NULL,0,NULL,NULL,0,NULL,0,0,0,NULL,NULL,0.0,0,146,1.79868968262601184844e+09,1.79868968266700959206e+09,1.79868968285200142858e+09,0,0,0,0,0,NULL);
INSERT INTO "onceward_runs" VALUES('eba577d5-378b-5795-86f0-88aeedde5a0c','alice','planner','ec113dea-b7b4-5983-a4f0-4dc84599573b',2,'plan','payer',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{"planner":"planner","grant":{"agent":"payer","tools":["pay"],"model":null,"limits":null,"language":null},"unconfirmed":[]},"needs":[],"budgets":[],"lineage":null}',NULL,'queued',0,1,0,NULL,NULL,0,NULL,1.79868968490800595289e+09,0,NULL,0,0,0,NULL,NULL,0.0,0,462,1.79868968290800595281e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO "onceward_runs" VALUES('c57fbdf1-9a7c-4100-a267-ac56783820d1','alice','chat','ddb6e928-af76-5c37-8b29-4d1acc6a97c9',3,'turn','payer',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}',NULL,'queued',0,1,0,NULL,NULL,0,NULL,1.7986896849160122872e+09,0,NULL,0,0,0,NULL,NULL,0.0,4,254,1.79868968291601228712e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO "onceward_runs" VALUES('eaa1733f-7701-4e63-834f-76a18e8e14a9','bob','paying','f2830670-f71e-56d1-9666-69967c02df40',1,'turn','paying',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","pay","refund","export","ask_user","onceward:gates"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"2546a99e8c5fb61e70d765a204f24104","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[{"kind":"budget","name":"monthly","key":null,"limit":1000000,"unit":"tokens","per":"month"}],"holds_places":false}','completed',4,12,1,'eafd83e90bd8ede4','node-3',0,NULL,NULL,0,NULL,2,0,1,NULL,NULL,5.97685499951694509945e-03,0,0,1798689683.08298,NULL,1.79868968349400162693e+09,NULL,NULL,NULL,2,0,NULL);
INSERT INTO "onceward_runs" VALUES('20206c1e-9fd9-45b9-b9d2-71ffa961a125','bob','editing','8f4cc89b-108e-5321-b125-840bc55e4e02',1,'turn','editing',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","pay","refund","export","ask_user","onceward:edited-arguments"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"2546a99e8c5fb61e70d765a204f24104","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}','queued',3,7,1,'044144b6c25a7b1e','node-3',0,NULL,1.79868969196200108526e+09,0,NULL,1,0,0,NULL,NULL,1.26748000184306874871e-04,0,531,1.79868968309299802777e+09,NULL,NULL,NULL,NULL,NULL,1,0,NULL);
INSERT INTO "onceward_runs" VALUES('f0bfc450-ba68-4eab-8006-3e61a2b169ea','bob','exporting','d81e4ddb-aa6e-528b-8259-637810e8da4f',1,'turn','exporting',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","pay","refund","export","ask_user","onceward:jobs"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"2546a99e8c5fb61e70d765a204f24104","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}','waiting',3,8,1,'36b4761027b993ae','node-3',0,NULL,NULL,0,NULL,1,0,1,NULL,NULL,1.59015999997791368514e-03,0,522,1.79868968310599327089e+09,NULL,NULL,NULL,NULL,NULL,1,0,NULL);
INSERT INTO "onceward_runs" VALUES('b2626e55-e175-42a1-ad1c-4d15804692c3','bob','asking','c6375fe5-ab59-52b6-989a-ce3ef05ca7de',1,'turn','asking',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","pay","refund","export","ask_user","onceward:ask-user"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"2546a99e8c5fb61e70d765a204f24104","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}','waiting',2,7,1,'42d47f9d43112275','node-3',0,NULL,NULL,0,NULL,1,0,0,NULL,NULL,3.80579000193392857909e-04,0,566,1.79868968311999440187e+09,NULL,NULL,NULL,NULL,NULL,1,0,NULL);
INSERT INTO "onceward_runs" VALUES('6bfabca9-97d3-43db-92db-7388e0bbacb9','bob','gated','ab6420cd-7c7a-5fa1-8030-980cd6b7c96c',1,'turn','gated',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","pay","refund","export","ask_user","onceward:gates"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"2546a99e8c5fb61e70d765a204f24104","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}','completed',2,6,1,'9bb8774ad6a3f9ce','node-3',0,NULL,NULL,0,NULL,1,0,0,NULL,NULL,1.10124999991967342793e-04,0,460,1.79868968313999032975e+09,NULL,1.79868968360798215863e+09,NULL,NULL,NULL,1,0,NULL);
INSERT INTO "onceward_runs" VALUES('fa6712bd-5707-4a4a-97dd-e1860be66c4f','bob','pydantic-ai','7f854a79-e312-5932-b90c-44ab8bac9d11',1,'turn','pydantic-ai',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","onceward:replay","onceward:pydantic-ai"],"model":"function:function::stream","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":null,"output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":true,"version":null,"needs":[],"meters":[],"holds_places":false}','waiting',4,7,1,'e878a96f4ce0ee43','node-3',0,NULL,NULL,0,NULL,1,0,0,50,1,3.4600939600022684317e-01,0,549,1.79868968315000820161e+09,NULL,NULL,0,0,NULL,52,0,NULL);
INSERT INTO "onceward_runs" VALUES('e07edb73-07f5-46bd-a137-cc5922b16d3d','bob','openai-agents','a8a2aee4-c431-514a-84fb-f493034cd3d4',1,'turn','openai-agents',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","onceward:replay","onceward:openai-agents"],"model":"openai:Model","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":null,"output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":true,"version":null,"needs":[],"meters":[],"holds_places":false}','waiting',4,7,1,'b8d7782e33831cfd','node-3',0,NULL,NULL,0,NULL,1,0,0,NULL,NULL,2.96469790000628563575e-02,0,596,1.79868968316199779513e+09,NULL,NULL,NULL,NULL,NULL,1,0,NULL);
INSERT INTO "onceward_runs" VALUES('e6df1726-98b6-4f83-ab9e-73ffadcf9395','bob','langchain','aa5fccf1-7747-5f6e-8fd3-b2ccbbebbad7',1,'turn','langchain',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","onceward:replay","onceward:langchain"],"model":"model:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":null,"output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":true,"version":null,"needs":[],"meters":[],"holds_places":false}','waiting',3,7,1,'47a3291898f3c08a','node-3',0,NULL,NULL,0,NULL,1,0,0,NULL,NULL,1.44977119998657144606e-02,0,648,1.79868968316899824136e+09,NULL,NULL,NULL,NULL,NULL,1,0,NULL);
INSERT INTO "onceward_runs" VALUES('c57696c2-ab70-4754-b40b-d0d3f3159200','bob','second','7111916b-0947-5f4e-92b3-01959115e3ee',1,'turn','gated',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"low","details":{},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":100,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","pay","refund","export","ask_user","onceward:gates"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"2546a99e8c5fb61e70d765a204f24104","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}','waiting',2,4,1,'481d318c6351b39b','node-3',0,NULL,NULL,0,NULL,0,0,0,NULL,NULL,0.0,0,137,1.79868968318899416928e+09,NULL,NULL,0,0,0,0,1,NULL);
INSERT INTO "onceward_runs" VALUES('4ad4e90c-38dc-48d7-9423-34c2782ba31e','bob','failing','0a67d043-fccc-5c4a-9571-9ea7eb864f70',1,'turn','paying',NULL,'{"metadata":{},"limits":{"steps":1,"tool_calls":null,"seconds":null,"tokens":null,"spilled_bytes":null},"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":1,"tool_calls":500,"seconds":3600.0,"tokens":null,"spilled_bytes":67108864},"tools":["read_artifact","pay","refund","export","ask_user","onceward:gates"],"model":"scripted:scripted","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":"2546a99e8c5fb61e70d765a204f24104","output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[{"kind":"budget","name":"monthly","key":null,"limit":1000000,"unit":"tokens","per":"month"}],"holds_places":false}','failed',3,11,1,'88e4b0b7c03908b1','node-3',0,NULL,NULL,0,NULL,1,0,1,NULL,NULL,1.58684600000924547202e-03,0,0,1.79868968320001816748e+09,NULL,1.79868968956498050688e+09,NULL,NULL,NULL,1,0,NULL);
INSERT INTO "onceward_runs" VALUES('f6d5feeb-0f33-42b9-bc53-4b5a8d5732d6','bob','later','a4c837b8-3559-5c5e-aa10-37c2942baf85',-1,'turn','paying',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}',NULL,'waiting',0,1,0,NULL,NULL,0,NULL,NULL,0,NULL,0,0,0,NULL,NULL,0.0,0,0,1.79868968324198126793e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO "onceward_runs" VALUES('cf19ddad-4221-4750-b05e-dcc85afdc113','bob','workflow:cf19ddad-4221-4750-b05e-dcc85afdc113','998e939a-5e83-573d-a82f-8d788b4233dc',1,'workflow','fulfil',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}','{"limits":{"steps":null,"tool_calls":null,"seconds":null,"tokens":null,"spilled_bytes":67108864},"tools":["onceward:replay"],"model":"","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":null,"output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":true,"version":1,"needs":[],"meters":[],"holds_places":false}','waiting',5,7,1,'bdca1dcad2f95a07','node-3',0,NULL,NULL,0,NULL,0,0,1,NULL,NULL,2.00132899999516666866e-03,0,373,1.79868968326600050925e+09,NULL,NULL,0,0,0,0,0,NULL);
INSERT INTO "onceward_runs" VALUES('4d37ebf9-b687-56b7-ab61-0f3d2c5f797b','bob','forked','eeb7d842-a8b2-5549-8414-53a58efbc69a',1,'fork','paying',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{},"needs":[],"budgets":[],"lineage":null}',NULL,'completed',0,8,0,NULL,NULL,0,NULL,NULL,0,NULL,0,0,0,NULL,NULL,0.0,0,1067,1.79868968968201875689e+09,NULL,1.79868968968201875689e+09,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO "onceward_runs" VALUES('8d7a5a62-c0d4-56d2-8d39-7f02dfac7a5e','bob','paying','f2830670-f71e-56d1-9666-69967c02df40',2,'turn','paying',NULL,'{"metadata":{},"limits":null,"trace":{},"priority":"normal","details":{"message_id":"eaa1733f-7701-4e63-834f-76a18e8e14a9:user"},"needs":["retry","gates"],"budgets":[],"lineage":{"origin":"eaa1733f-7701-4e63-834f-76a18e8e14a9","epochs":1}}','{"limits":{"steps":null,"tool_calls":null,"seconds":null,"tokens":null,"spilled_bytes":null},"tools":["onceward:retry","onceward:gates","onceward:unfrozen"],"model":"","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":null,"output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}','queued',0,6,0,NULL,NULL,0,NULL,1.79868969176501965526e+09,0,NULL,0,0,0,NULL,NULL,0.0,0,751,1.79868968976501965523e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO "onceward_runs" VALUES('990b2f3f-9484-570e-8b2d-103d2bd3349f','bob','failing','0a67d043-fccc-5c4a-9571-9ea7eb864f70',2,'turn','paying',NULL,'{"metadata":{},"limits":{"steps":5,"tool_calls":null,"seconds":null,"tokens":null,"spilled_bytes":null},"trace":{},"priority":"normal","details":{},"needs":["retry","gates"],"budgets":[],"lineage":{"origin":"4ad4e90c-38dc-48d7-9423-34c2782ba31e","epochs":1}}','{"limits":{"steps":null,"tool_calls":null,"seconds":null,"tokens":null,"spilled_bytes":null},"tools":["onceward:retry","onceward:gates","onceward:unfrozen"],"model":"","model_by_name":false,"fallbacks":[],"fallbacks_by_name":[],"instructions":"","model_settings":{},"live_settings":[],"tool_set":null,"output_schema":null,"history":{"turns":50,"tokens":null,"summary":false,"summary_model":null},"hold_for":null,"model_recovery":"retry","parallel_tools":false,"version":null,"needs":[],"meters":[],"holds_places":false}','queued',0,6,0,NULL,NULL,0,NULL,1.79868969180601739887e+09,0,NULL,0,0,0,NULL,NULL,0.0,0,751,1.79868968980601739884e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
CREATE TABLE onceward_schedules (
	owner TEXT NOT NULL, 
	name TEXT NOT NULL, 
	session TEXT, 
	definition TEXT NOT NULL, 
	active BOOLEAN NOT NULL, 
	slot BIGINT NOT NULL, 
	due_at FLOAT NOT NULL, 
	open_runs TEXT NOT NULL, 
	recent TEXT NOT NULL, 
	created_at FLOAT NOT NULL, 
	CONSTRAINT onceward_schedules_pk PRIMARY KEY (owner, name)
);
INSERT INTO "onceward_schedules" VALUES('bob','leap',NULL,'{"cron":"0 8 29 2 *","timezone":"UTC","agent":"paying","text":"go","session":null,"workflow":null,"arguments":null,"metadata":{},"limits":null,"priority":"normal"}',0,1835424000,1835424000.0,'[]','[]',1.79868968332900500302e+09);
CREATE TABLE onceward_script_programs (
	script_id VARCHAR(36) NOT NULL, 
	run_id VARCHAR(36) NOT NULL, 
	program TEXT NOT NULL, 
	CONSTRAINT onceward_script_programs_pk PRIMARY KEY (script_id)
);
INSERT INTO "onceward_script_programs" VALUES('4c0754ef-b7db-4e97-9b2a-fa5cb7f73846','ebd1890e-6bb7-4117-9197-2eba710027a3','{"name":"script","language":"python","source":"def main(ctx, inputs):\n    ctx.call(''pay'')\n    ctx.checkpoint(''paid'', 1)\n    return 7\n","entry":"main","inputs":{},"target":"till","permissions":["pay"],"restart":"checkpoint","limits":null}');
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
INSERT INTO "onceward_sessions" VALUES('d57ab41f-4fea-5675-9978-eb9c5b810fa8','alice','assignment:a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38',1,2);
INSERT INTO "onceward_sessions" VALUES('3adf1d3a-f6c6-53d2-b349-599eb61d3acc','alice','script:4c0754ef-b7db-4e97-9b2a-fa5cb7f73846',1,2);
INSERT INTO "onceward_sessions" VALUES('8518da7d-4258-538d-964a-307e80e861ea','alice','delegate:ec42feb8-374a-5346-a157-637ae4b9032b',1,2);
INSERT INTO "onceward_sessions" VALUES('f2830670-f71e-56d1-9666-69967c02df40','bob','paying',2,2);
INSERT INTO "onceward_sessions" VALUES('8f4cc89b-108e-5321-b125-840bc55e4e02','bob','editing',1,1);
INSERT INTO "onceward_sessions" VALUES('d81e4ddb-aa6e-528b-8259-637810e8da4f','bob','exporting',1,1);
INSERT INTO "onceward_sessions" VALUES('c6375fe5-ab59-52b6-989a-ce3ef05ca7de','bob','asking',1,1);
INSERT INTO "onceward_sessions" VALUES('ab6420cd-7c7a-5fa1-8030-980cd6b7c96c','bob','gated',1,2);
INSERT INTO "onceward_sessions" VALUES('7f854a79-e312-5932-b90c-44ab8bac9d11','bob','pydantic-ai',1,1);
INSERT INTO "onceward_sessions" VALUES('a8a2aee4-c431-514a-84fb-f493034cd3d4','bob','openai-agents',1,1);
INSERT INTO "onceward_sessions" VALUES('aa5fccf1-7747-5f6e-8fd3-b2ccbbebbad7','bob','langchain',1,1);
INSERT INTO "onceward_sessions" VALUES('7111916b-0947-5f4e-92b3-01959115e3ee','bob','second',1,1);
INSERT INTO "onceward_sessions" VALUES('0a67d043-fccc-5c4a-9571-9ea7eb864f70','bob','failing',2,2);
INSERT INTO "onceward_sessions" VALUES('a4c837b8-3559-5c5e-aa10-37c2942baf85','bob','later',0,1);
INSERT INTO "onceward_sessions" VALUES('998e939a-5e83-573d-a82f-8d788b4233dc','bob','workflow:cf19ddad-4221-4750-b05e-dcc85afdc113',1,1);
INSERT INTO "onceward_sessions" VALUES('eeb7d842-a8b2-5549-8414-53a58efbc69a','bob','forked',1,2);
CREATE TABLE onceward_spend (
	id VARCHAR(36) NOT NULL, 
	gate_id TEXT NOT NULL, 
	budget TEXT NOT NULL, 
	"key" TEXT, 
	starts_at FLOAT NOT NULL, 
	ends_at FLOAT NOT NULL, 
	requests BIGINT NOT NULL, 
	unpriced_requests BIGINT NOT NULL, 
	tokens BIGINT NOT NULL, 
	cost_nanos BIGINT NOT NULL, 
	unit TEXT NOT NULL, 
	capacity BIGINT, 
	CONSTRAINT onceward_spend_pk PRIMARY KEY (id)
);
INSERT INTO "onceward_spend" VALUES('c8bafdfa-f701-4c43-9500-69ff92bd7f8a','d5685a0ac91cdeb5771587954a353e7a','monthly',NULL,1796083200.0,1798761600.0,3,3,0,0,'tokens',1000000);
CREATE TABLE onceward_ticket_changes (
	ticket_id VARCHAR(36) NOT NULL, 
	revision INTEGER NOT NULL, 
	session_id VARCHAR(36) NOT NULL, 
	data TEXT NOT NULL, 
	CONSTRAINT onceward_ticket_changes_pk PRIMARY KEY (ticket_id, revision)
);
INSERT INTO "onceward_ticket_changes" VALUES('5de6eb26-7b83-52b5-8ee4-9efa710341ee',1,'717fc467-ee4e-54a2-82ef-ee1ab1e06354','{"revision":1,"at":"2026-12-31T04:01:21.355007Z","action":"create","status":"draft","principal":"user","by":null,"reason":null,"run_id":null}');
INSERT INTO "onceward_ticket_changes" VALUES('5de6eb26-7b83-52b5-8ee4-9efa710341ee',2,'717fc467-ee4e-54a2-82ef-ee1ab1e06354','{"revision":2,"at":"2026-12-31T04:01:21.355007Z","action":"ready","status":"ready","principal":"user","by":null,"reason":null,"run_id":null}');
INSERT INTO "onceward_ticket_changes" VALUES('5de6eb26-7b83-52b5-8ee4-9efa710341ee',3,'717fc467-ee4e-54a2-82ef-ee1ab1e06354','{"revision":3,"at":"2026-12-31T04:01:21.355007Z","action":"start","status":"active","principal":"user","by":null,"reason":null,"run_id":"a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38"}');
INSERT INTO "onceward_ticket_changes" VALUES('5de6eb26-7b83-52b5-8ee4-9efa710341ee',4,'717fc467-ee4e-54a2-82ef-ee1ab1e06354','{"revision":4,"at":"2026-12-31T04:01:21.793991Z","action":"admit","status":"active","principal":"runtime","by":null,"reason":null,"run_id":"a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38"}');
INSERT INTO "onceward_ticket_changes" VALUES('5de6eb26-7b83-52b5-8ee4-9efa710341ee',5,'717fc467-ee4e-54a2-82ef-ee1ab1e06354','{"revision":5,"at":"2026-12-31T04:01:21.814992Z","action":"run","status":"active","principal":"runtime","by":null,"reason":null,"run_id":"a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38"}');
INSERT INTO "onceward_ticket_changes" VALUES('5de6eb26-7b83-52b5-8ee4-9efa710341ee',6,'717fc467-ee4e-54a2-82ef-ee1ab1e06354','{"revision":6,"at":"2026-12-31T04:01:21.896987Z","action":"submit","status":"active","principal":"worker","by":null,"reason":null,"run_id":"a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38"}');
INSERT INTO "onceward_ticket_changes" VALUES('5de6eb26-7b83-52b5-8ee4-9efa710341ee',7,'717fc467-ee4e-54a2-82ef-ee1ab1e06354','{"revision":7,"at":"2026-12-31T04:01:21.944986Z","action":"end","status":"submitted","principal":"runtime","by":null,"reason":null,"run_id":"a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38"}');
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
INSERT INTO "onceward_tickets" VALUES('5de6eb26-7b83-52b5-8ee4-9efa710341ee','alice','717fc467-ee4e-54a2-82ef-ee1ab1e06354',1,'submitted','{"parent_id":null,"depends_on":[]}','{"id":"5de6eb26-7b83-52b5-8ee4-9efa710341ee","session":"board","number":1,"kind":"work","parent_id":null,"depends_on":[],"contract":{"title":"Pay","objective":"It is paid.","constraints":[],"acceptance_criteria":[],"user_must_accept":false,"tools":[]},"status":"submitted","revision":7,"created_by":"user","closed_by":null,"reason":null,"assignment":{"run_id":"a99062c4-33a5-5e2a-86c2-c2a3c0e1cf38","parent_id":null,"agent":"worker","workspace":null,"status":"ended","dispatch_key":"5d3d444926016949ef993d70b8396ac7","spec_hash":"6f4ed0be235233dec2847cb3b70447fff94352367408e92007288fe67e7a638d","plan":{"revision":0,"sha256":null,"steps":[]},"questions":[],"submission":{"id":"f11a15d1-3c3c-5d5a-9f78-837667b5232e","summary":"Paid.","evidence":["A receipt."],"artifacts":[]}},"submission":{"id":"f11a15d1-3c3c-5d5a-9f78-837667b5232e","summary":"Paid.","evidence":["A receipt."],"artifacts":[]},"question":null}');
CREATE TABLE onceward_timers (
	run_id VARCHAR(36) NOT NULL, 
	due_at FLOAT NOT NULL, 
	pending BOOLEAN NOT NULL, 
	message_bytes BIGINT NOT NULL, 
	CONSTRAINT onceward_timers_pk PRIMARY KEY (run_id), 
	CONSTRAINT onceward_timers_run_id_fk FOREIGN KEY(run_id) REFERENCES onceward_runs (id) ON DELETE CASCADE
);
INSERT INTO "onceward_timers" VALUES('f6d5feeb-0f33-42b9-bc53-4b5a8d5732d6',4922899200.0,1,138);
CREATE TABLE onceward_tool_sets (
	digest TEXT NOT NULL, 
	schemas TEXT NOT NULL, 
	CONSTRAINT onceward_tool_sets_pk PRIMARY KEY (digest)
);
INSERT INTO "onceward_tool_sets" VALUES('579da3ef3951c6fea35a30afbe36ddce','[{"name":"read_work_plan","description":"Read your own plan of steps for this ticket.","parameters":{"additionalProperties":false,"properties":{},"title":"Nothing","type":"object"}},{"name":"update_work_plan","description":"Replace your own plan of steps for this ticket. It gives each step''s id.","parameters":{"$defs":{"StepUpdate":{"additionalProperties":false,"properties":{"id":{"anyOf":[{"type":"string"},{"type":"null"}],"default":null,"description":"Give a step''s id to keep it. Omit it for a new one.","title":"Id"},"title":{"maxLength":256,"title":"Title","type":"string"},"status":{"default":"pending","enum":["pending","in_progress","blocked","completed"],"title":"Status","type":"string"}},"required":["title"],"title":"StepUpdate","type":"object"}},"additionalProperties":false,"properties":{"steps":{"description":"The whole plan, in order.","items":{"$ref":"#/$defs/StepUpdate"},"title":"Steps","type":"array"}},"required":["steps"],"title":"PlanUpdate","type":"object"}},{"name":"ask_question","description":"Ask your supervisor, and wait. The answer informs you; it approves nothing.","parameters":{"$defs":{"PlanUpdate":{"additionalProperties":false,"properties":{"steps":{"description":"The whole plan, in order.","items":{"$ref":"#/$defs/StepUpdate"},"title":"Steps","type":"array"}},"required":["steps"],"title":"PlanUpdate","type":"object"},"StepUpdate":{"additionalProperties":false,"properties":{"id":{"anyOf":[{"type":"string"},{"type":"null"}],"default":null,"description":"Give a step''s id to keep it. Omit it for a new one.","title":"Id"},"title":{"maxLength":256,"title":"Title","type":"string"},"status":{"default":"pending","enum":["pending","in_progress","blocked","completed"],"title":"Status","type":"string"}},"required":["title"],"title":"StepUpdate","type":"object"}},"additionalProperties":false,"properties":{"question":{"maxLength":8192,"title":"Question","type":"string"},"plan":{"anyOf":[{"$ref":"#/$defs/PlanUpdate"},{"type":"null"}],"default":null,"description":"An update to commit with the question."}},"required":["question"],"title":"Ask","type":"object"}},{"name":"submit_work","description":"Hand in the finished work for review, with evidence. This ends your turn.","parameters":{"additionalProperties":false,"properties":{"summary":{"maxLength":8192,"title":"Summary","type":"string"},"evidence":{"description":"What shows that each criterion is met.","items":{"maxLength":8192,"type":"string"},"maxItems":50,"minItems":1,"title":"Evidence","type":"array"},"artifacts":{"default":[],"description":"Ids of results that you stored.","items":{"type":"string"},"maxItems":50,"title":"Artifacts","type":"array"}},"required":["summary","evidence"],"title":"Submit","type":"object"}}]');
INSERT INTO "onceward_tool_sets" VALUES('80016f28e30c7a33bc26bb9ed518d09d','[{"name":"report","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"pay","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"refund","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"email","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"propose_plan","description":"Propose a plan for a person to approve. This ends your turn, and replaces any earlier proposal. Nothing in the plan is done until it is approved.","parameters":{"additionalProperties":false,"properties":{"title":{"description":"What the plan achieves, in one line.","maxLength":200,"title":"Title","type":"string"},"steps":{"description":"What is to be done, in order.","items":{"maxLength":2000,"type":"string"},"maxItems":100,"minItems":1,"title":"Steps","type":"array"}},"required":["title","steps"],"title":"Outline","type":"object"}}]');
INSERT INTO "onceward_tool_sets" VALUES('e3bea60132f65295dcdcd775a08eb23c','[{"name":"payer","description":"Hand a task to the agent ''payer'', and get its answer.","parameters":{"additionalProperties":false,"properties":{"task":{"description":"The whole task, with all that it needs. The agent sees nothing else.","pattern":"\\S","title":"Task","type":"string"}},"required":["task"],"title":"Task","type":"object"}}]');
INSERT INTO "onceward_tool_sets" VALUES('a12bc2f5c56039a6341c94230d63f253','[{"name":"report","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"pay","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"refund","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"email","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}}]');
INSERT INTO "onceward_tool_sets" VALUES('20a4fc005567f8e31ba860d6e651f952','[{"name":"read_artifact","description":"Read part of a result that was too large to show. Binary data comes as base64.\n\nArgs:\n    artifact_id: The id that the result''s receipt gives.\n    offset: The first byte to read.\n    length: How many bytes to read, at most 16384. By default, as many as possible.","parameters":{"additionalProperties":false,"properties":{"artifact_id":{"type":"string","description":"The id that the result''s receipt gives."},"offset":{"default":0,"type":"integer","description":"The first byte to read."},"length":{"anyOf":[{"type":"integer"},{"type":"null"}],"default":null,"description":"How many bytes to read, at most 16384. By default, as many as possible."}},"required":["artifact_id"],"type":"object"}},{"name":"report","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"pay","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"refund","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"email","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}}]');
INSERT INTO "onceward_tool_sets" VALUES('2546a99e8c5fb61e70d765a204f24104','[{"name":"pay","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"refund","description":"","parameters":{"additionalProperties":false,"properties":{"cents":{"type":"integer"}},"required":["cents"],"type":"object"}},{"name":"export","description":"","parameters":{"additionalProperties":false,"properties":{},"type":"object"}},{"name":"ask_user","description":"Ask the user a question, and wait for the answer. Ask only what you cannot find out.\n\nArgs:\n    question: One question, which makes sense by itself.\n    choices: The only answers that may be given. Leave it out to allow any answer.\n    expires_in: Seconds after which to stop waiting. Leave it out unless the answer is urgent.","parameters":{"additionalProperties":false,"properties":{"question":{"pattern":"\\S","type":"string","description":"One question, which makes sense by itself."},"choices":{"anyOf":[{"items":{"pattern":"\\S","type":"string"},"maxItems":100,"type":"array"},{"type":"null"}],"default":null,"description":"The only answers that may be given. Leave it out to allow any answer."},"expires_in":{"anyOf":[{"exclusiveMinimum":0,"maximum":315360000,"type":"number"},{"type":"null"}],"default":null,"description":"Seconds after which to stop waiting. Leave it out unless the answer is urgent."}},"required":["question"],"type":"object"}}]');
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
INSERT INTO "onceward_waits" VALUES('22779ff0-12e6-4388-b912-bb996c81bf5a','w7','approval','{"tool":"refund","arguments":{}}',NULL,1.79868968222500824928e+09,NULL);
INSERT INTO "onceward_waits" VALUES('20206c1e-9fd9-45b9-b9d2-71ffa961a125','w7','approval','{"tool":"refund","arguments":{"cents":900}}','{"id":"w7","outcome":"edited","value":{"cents":450},"by":null,"reason":null}',1.79868968352900457383e+09,1.79868968996401286126e+09);
INSERT INTO "onceward_waits" VALUES('f0bfc450-ba68-4eab-8006-3e61a2b169ea','w8','job','{"tool":"export","arguments":{},"effect_key":"3aaf0f5c-5381-5299-8cca-c2adbe21b268"}',NULL,1.79868968355101203912e+09,2.08251368355101203915e+09);
INSERT INTO "onceward_waits" VALUES('b2626e55-e175-42a1-ad1c-4d15804692c3','w7','question','{"question":"Which?","choices":["this","that"]}',NULL,1.79868968357599687572e+09,NULL);
INSERT INTO "onceward_waits" VALUES('fa6712bd-5707-4a4a-97dd-e1860be66c4f','w7','approval','{"tool":"wire","arguments":{}}',NULL,1.79868968885498642928e+09,NULL);
INSERT INTO "onceward_waits" VALUES('e07edb73-07f5-46bd-a137-cc5922b16d3d','w7','approval','{"tool":"wire","arguments":{}}',NULL,1.79868968920099139212e+09,NULL);
INSERT INTO "onceward_waits" VALUES('e6df1726-98b6-4f83-ab9e-73ffadcf9395','w7','approval','{"tool":"wire","arguments":{}}',NULL,1.79868968947900247576e+09,NULL);
INSERT INTO "onceward_waits" VALUES('c57696c2-ab70-4754-b40b-d0d3f3159200','w4','gate','{"gate":"slow","gate_kind":"rate"}',NULL,1798689689.52,NULL);
INSERT INTO "onceward_waits" VALUES('cf19ddad-4221-4750-b05e-dcc85afdc113','w7','event','{"name":"shipped"}',NULL,1.79868968961301898962e+09,NULL);
CREATE TABLE onceward_workers (
	name TEXT NOT NULL, 
	agents TEXT NOT NULL, 
	slots INTEGER NOT NULL, 
	busy INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	started_at FLOAT NOT NULL, 
	alive_until FLOAT NOT NULL, stuck TEXT, broker_id TEXT, tools TEXT, 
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
CREATE INDEX onceward_notes_late ON onceward_notes (at) WHERE kind = 'late_result';
CREATE TRIGGER onceward_notes_cascade AFTER DELETE ON onceward_runs BEGIN DELETE FROM onceward_notes WHERE run_id = OLD.id; END;
CREATE TRIGGER onceward_timers_cascade AFTER DELETE ON onceward_runs BEGIN DELETE FROM onceward_timers WHERE run_id = OLD.id; END;
CREATE INDEX onceward_timers_due ON onceward_timers (due_at) WHERE pending;
CREATE INDEX onceward_schedules_due ON onceward_schedules (due_at) WHERE active;
CREATE INDEX onceward_kept_events_run_id_name_number_ix ON onceward_kept_events (run_id, name, number);
CREATE TRIGGER onceward_kept_events_cascade AFTER DELETE ON onceward_runs BEGIN DELETE FROM onceward_kept_events WHERE run_id = OLD.id; END;
CREATE INDEX onceward_gates_due ON onceward_gates (check_at) WHERE check_at IS NOT NULL;
CREATE INDEX onceward_gates_paced ON onceward_gates (paced_until) WHERE paced_until IS NOT NULL;
CREATE INDEX onceward_gate_passes_gate_id_until_ix ON onceward_gate_passes (gate_id, until);
CREATE INDEX onceward_gate_queue_order ON onceward_gate_queue (gate_id, round, since) WHERE turn_until IS NULL;
CREATE INDEX onceward_gate_queue_called ON onceward_gate_queue (gate_id, turn_until) WHERE turn_until IS NOT NULL;
CREATE INDEX onceward_gate_queue_gate_id_party_round_ix ON onceward_gate_queue (gate_id, party, round);
CREATE TRIGGER onceward_gate_queue_cascade AFTER DELETE ON onceward_runs BEGIN DELETE FROM onceward_gate_queue WHERE run_id = OLD.id; END;
CREATE INDEX onceward_spend_gate_id_ends_at_ix ON onceward_spend (gate_id, ends_at);
CREATE INDEX onceward_spend_budget_key_ends_at_ix ON onceward_spend (budget, "key", ends_at);
CREATE INDEX onceward_spend_ends_at_ix ON onceward_spend (ends_at);
CREATE INDEX onceward_runs_line ON onceward_runs (agent, priority, owner, created_at) WHERE wake_at IS NOT NULL AND lease_until IS NULL AND status <> 'reconciling';
CREATE INDEX onceward_runs_parked_priority ON onceward_runs (owner, priority, created_at) WHERE parked;
CREATE TRIGGER onceward_run_tool_sets_cascade AFTER DELETE ON onceward_runs BEGIN DELETE FROM onceward_run_tool_sets WHERE run_id = OLD.id; END;
CREATE INDEX onceward_admissions_keys ON onceward_admissions (effect_key) WHERE effect_key IS NOT NULL;
CREATE INDEX onceward_runs_failed ON onceward_runs (ended_at, id) WHERE status = 'failed';
CREATE INDEX onceward_runs_cut_short ON onceward_runs (status, created_at) WHERE status IN ('failed', 'cancelled');
COMMIT;

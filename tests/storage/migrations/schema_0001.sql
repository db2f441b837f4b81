-- A campaign's database as schema 0001 wrote it, with some triage and a recheck. Never regenerate it.
BEGIN TRANSACTION;
CREATE TABLE builds (
	id INTEGER NOT NULL, 
	framework TEXT NOT NULL, 
	device TEXT NOT NULL, 
	version TEXT NOT NULL, 
	"commit" TEXT NOT NULL, 
	CONSTRAINT pk_builds PRIMARY KEY (id), 
	CONSTRAINT uq_builds_framework_device_version_commit UNIQUE (framework, device, version, "commit")
);
INSERT INTO "builds" VALUES(1,'paddle','cpu','3.3.1','7688495538f4d6c1893f084dd238a402e8f68ab6');
INSERT INTO "builds" VALUES(2,'torch','cpu','2.13.0+cpu','cf30153c4c131c8164ee7798e5022d810682e2cb');
CREATE TABLE campaigns (
	id INTEGER NOT NULL, 
	name TEXT, 
	state TEXT NOT NULL, 
	seed BIGINT NOT NULL, 
	seconds_budget DOUBLE, 
	cases_budget BIGINT, 
	jobs INTEGER, 
	recheck BOOLEAN NOT NULL, 
	planned BIGINT NOT NULL, 
	scheduled DATETIME, 
	started DATETIME NOT NULL, 
	deadline DATETIME, 
	ended DATETIME, 
	digest TEXT, 
	webhook TEXT, 
	webhook_due DATETIME, 
	webhook_tries BIGINT NOT NULL, 
	webhook_error TEXT, 
	CONSTRAINT pk_campaigns PRIMARY KEY (id)
);
INSERT INTO "campaigns" VALUES(1,NULL,'finished',1,NULL,20000,NULL,0,16,NULL,'2026-12-25 15:24:47.700788',NULL,'2026-12-25 15:24:56.819940','{"campaign":1,"new":[{"id":6,"op":"remainder","kind":"crash","title":"remainder: SIGFPE, with an integer dtype, a 0 in y, x of lower rank than y","subject":"paddle:cpu","url":null},{"id":5,"op":"logsumexp","kind":"value","title":"logsumexp: nan instead of inf, with an infinity in x","subject":"paddle:cpu","url":null},{"id":3,"op":"remainder","kind":"value","title":"remainder: torch nan instead of 5.5901e-309, with float64, several elements in x, a tiny value in y","subject":"paddle:cpu","url":null},{"id":7,"op":"cumprod","kind":"gradient","title":"cumprod: gradient 5+0j instead of -0+0j, with a complex dtype, several elements in x, dtype given","subject":"paddle:cpu","url":null},{"id":2,"op":"kthvalue","kind":"gradient","title":"kthvalue: gradient 1 instead of 2, with 0-d x","subject":"paddle:cpu","url":null},{"id":8,"op":"cumprod","kind":"rejects","title":"cumprod: raises ValueError: The input dim of CumprodOp should be larger than the opposite rank of ..., with 0-d x, negative dim","subject":"paddle:cpu","url":null},{"id":1,"op":"cumprod","kind":"dtype","title":"cumprod: int32 stays int32 instead of int64","subject":"paddle:cpu","url":null}],"regressed":[],"fixed":[],"coverage":{"operators":4,"tried":4,"compared":4,"not_compared":[]},"summary":{"campaign":1,"state":"finished","seed":1,"cases":20000,"compared":14283,"unconfirmed":0,"seconds":9.12,"findings":8,"new_findings":8,"name":null,"started":"2026-12-25T15:24:47.700788Z","ended":"2026-12-25T15:24:56.819940Z","seconds_left":0.0,"cases_planned":20000,"rate":2193.0,"workers":0,"slots":0,"fixed":0,"regressed":0,"pairs":[{"subject":"paddle:cpu","reference":"torch:cpu","queue":"local.25b44e619b2c4c2999f39c19f68b006f","subject_build":"paddle 3.3.1 cpu","reference_build":"torch 2.13.0+cpu cpu","cases":20000,"compared":14283,"rechecked":0,"operators":4,"operators_compared":4,"workers":0}],"set_aside":[],"warnings":[]}}',NULL,NULL,0,NULL);
CREATE TABLE changes (
	id INTEGER NOT NULL, 
	finding_id INTEGER NOT NULL, 
	old TEXT NOT NULL, 
	new TEXT NOT NULL, 
	note TEXT NOT NULL, 
	build_id INTEGER, 
	campaign_id INTEGER, 
	at DATETIME NOT NULL, 
	CONSTRAINT pk_changes PRIMARY KEY (id), 
	CONSTRAINT fk_changes_build_id FOREIGN KEY(build_id) REFERENCES builds (id), 
	CONSTRAINT fk_changes_campaign_id FOREIGN KEY(campaign_id) REFERENCES campaigns (id), 
	CONSTRAINT fk_changes_finding_id FOREIGN KEY(finding_id) REFERENCES findings (id)
);
INSERT INTO "changes" VALUES(1,1,'new','reported','Sent upstream.',NULL,NULL,'2026-12-25 15:24:57.787150');
INSERT INTO "changes" VALUES(2,3,'new','duplicate','',NULL,NULL,'2026-12-25 15:24:58.882688');
CREATE TABLE evidence (
	finding_id INTEGER NOT NULL, 
	json TEXT NOT NULL, 
	CONSTRAINT pk_evidence PRIMARY KEY (finding_id), 
	CONSTRAINT fk_evidence_finding_id FOREIGN KEY(finding_id) REFERENCES findings (id)
);
INSERT INTO "evidence" VALUES(1,'{"signature":"b0892f5ad2c3f7966c3e276603a7cca8","kind":"dtype","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"cumprod","args":{"x":{"dtype":"int32","shape":[1],"data":"AQAAAA==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1},"subject":{"status":"returned","outputs":[{"dtype":"int32","shape":[1],"data":"AQAAAA=="}]},"reference":{"status":"returned","outputs":[{"dtype":"int64","shape":[1],"data":"AQAAAAAAAAA="}]},"verdicts":[{"kind":"dtype"}]},"verdict":{"kind":"dtype"}},"facts":[],"trigger":{"clauses":[{"facts":[],"dtypes":["int32"]}],"needs":["int32"],"any_of":["layout"],"dtypes":["int32"]},"detail":"","title":"cumprod: int32 stays int32 instead of int64","call":"x = paddle.to_tensor(np.array([1], \"int32\"))\nout = paddle.cumprod(x)","intended":""}');
INSERT INTO "evidence" VALUES(2,'{"signature":"5cf022e8386f34dad16976fdedbffa02","kind":"gradient","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"kthvalue","args":{"x":{"dtype":"float32","shape":[],"data":"AACAPw==","layout":"contiguous","role":"data"},"k":1},"form":"function","grad":true,"broken":null,"repeat":1},"subject":{"status":"returned","outputs":[{"dtype":"float32","shape":[],"data":"AACAPw=="},{"dtype":"int64","shape":[],"data":"AAAAAAAAAAA="}],"gradients":[{"dtype":"float32","shape":[],"data":"AACAPw=="}]},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[],"data":"AACAPw=="},{"dtype":"int64","shape":[],"data":"AAAAAAAAAAA="}],"gradients":[{"dtype":"float32","shape":[],"data":"AAAAQA=="}]},"verdicts":[{"kind":"gradient","expected":{"dtype":"float64","shape":[],"data":"AAAAAAAAAEA="},"tolerance":{"dtype":"float64","shape":[],"data":"jLxR0JLs7j4="}}]},"verdict":{"kind":"gradient","expected":{"dtype":"float64","shape":[],"data":"AAAAAAAAAEA="},"tolerance":{"dtype":"float64","shape":[],"data":"jLxR0JLs7j4="}}},"facts":["0-d","grad"],"trigger":{"clauses":[{"facts":["0-d","grad"],"dtypes":["float32","float64"]}],"needs":["0-d x","the backward pass"],"any_of":["dtype","call form"],"dtypes":["float32","float64"]},"detail":"","title":"kthvalue: gradient 1 instead of 2, with 0-d x","call":"x = paddle.to_tensor(np.array(1.0, \"float32\"))\nx.stop_gradient = False\nout = paddle.kthvalue(x, 1)","intended":""}');
INSERT INTO "evidence" VALUES(3,'{"signature":"8f940392df5f26586a250f821902249f","kind":"value","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"remainder","args":{"x":{"dtype":"float64","shape":[8],"data":"AAAAAAAA8D8AAAAAAAAAQAAAAAAAAAhAAAAAAAAAEEAAAAAAAAAUQAAAAAAAABhAAAAAAAAAHEAAAAAAAAAgQA==","layout":"contiguous","role":"data"},"y":{"dtype":"float64","shape":[8],"data":"AAAAAAAA8D8AAAAAAAAAQAAAAAAAAAhAAAAAAAAAEEAAAAAAAAAUQAAAAAAAABhAAAAAAAAAHECk0TPwrGEOAA==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1},"subject":{"status":"returned","outputs":[{"dtype":"float64","shape":[8],"data":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB8JpaCDQUEAA=="}]},"reference":{"status":"returned","outputs":[{"dtype":"float64","shape":[8],"data":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADs/////////w=="}]},"verdicts":[{"kind":"value","side":"reference","expected":{"dtype":"float64","shape":[8],"data":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB8JpaCDQUEAA=="},"tolerance":{"dtype":"float64","shape":[8],"data":"SK+8mvLXej5Ir7ya8td6PkivvJry13o+SK+8mvLXej5Ir7ya8td6PkivvJry13o+SK+8mvLXej5Ir7ya8td6Pg=="}}]},"verdict":{"kind":"value","side":"reference","expected":{"dtype":"float64","shape":[8],"data":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB8JpaCDQUEAA=="},"tolerance":{"dtype":"float64","shape":[8],"data":"SK+8mvLXej5Ir7ya8td6PkivvJry13o+SK+8mvLXej5Ir7ya8td6PkivvJry13o+SK+8mvLXej5Ir7ya8td6Pg=="}}},"facts":["fraction","several","tiny"],"trigger":{"clauses":[{"facts":["fraction","several","tiny"],"dtypes":["bfloat16","float16","float32","float64"]}],"needs":["float64","several elements in x","a tiny value in y"],"any_of":["call form"],"dtypes":["float64"]},"detail":"NaN","title":"remainder: torch nan instead of 5.5901e-309, with float64, several elements in x, a tiny value in y","call":"x = paddle.to_tensor(np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], \"float64\"))\ny = paddle.to_tensor(np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 2e-308], \"float64\"))\nout = paddle.remainder(x, y)","intended":""}');
INSERT INTO "evidence" VALUES(4,'{"signature":"2414c561b833f65f0a470ba2433bd8ab","kind":"rejects","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"logsumexp","args":{"x":{"dtype":"float32","shape":[1,1,1,1,1],"data":"AACAPw==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1},"subject":{"status":"raised","error":"ValueError: (InvalidArgument) The input tensor X''s dimensions of logsumexp should be less or equal than 4. \n  [Hint: Expected input_rank <= 4, but received input_rank:5 > 4:4.] (at /paddle/paddle/phi/infermeta/unary.cc:2703)\n"},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[],"data":"AACAPw=="}]},"verdicts":[{"kind":"rejects"}]},"verdict":{"kind":"rejects"}},"facts":["rank>=2","rank>=3","rank>=4","rank>=5"],"trigger":{"clauses":[{"facts":["rank>=2","rank>=3","rank>=4","rank>=5"],"dtypes":["float32","float64","int16","int32","int64","int8","uint8"]}],"needs":["x of rank 5 or more"],"any_of":["dtype","layout","call form"],"dtypes":["float32","float64","int16","int32","int64","int8","uint8"]},"detail":"ValueError: (InvalidArgument) The input tensor X''s dimensions of logsumexp should be less or equal than #.","title":"logsumexp: raises ValueError: The input tensor X''s dimensions of logsumexp should be less or equal than 4, with x of rank 5 or more","call":"x = paddle.to_tensor(np.array([[[[[1.0]]]]], \"float32\"))\nout = paddle.logsumexp(x)","intended":"The input is documented to have at most 4 dimensions. (paddle.logsumexp''s documentation)"}');
INSERT INTO "evidence" VALUES(5,'{"signature":"35b378650e90621f54e893a6d8174d0d","kind":"value","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"logsumexp","args":{"x":{"dtype":"float32","shape":[1],"data":"AACAfw==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1},"subject":{"status":"returned","outputs":[{"dtype":"float32","shape":[],"data":"AADA/w=="}]},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[],"data":"AACAfw=="}]},"verdicts":[{"kind":"value","expected":{"dtype":"float64","shape":[],"data":"AAAAAAAA8H8="},"tolerance":{"dtype":"float64","shape":[],"data":"8WjjiLX45D4="}}]},"verdict":{"kind":"value","expected":{"dtype":"float64","shape":[],"data":"AAAAAAAA8H8="},"tolerance":{"dtype":"float64","shape":[],"data":"8WjjiLX45D4="}}},"facts":["inf","large"],"trigger":{"clauses":[{"facts":["inf","large"],"dtypes":["float32","float64"]},{"facts":["inf","large","negative"],"dtypes":["float32","float64"]}],"needs":["an infinity in x"],"any_of":["dtype","layout","call form"],"dtypes":["float32","float64"]},"detail":"","title":"logsumexp: nan instead of inf, with an infinity in x","call":"x = paddle.to_tensor(np.array([np.inf], \"float32\"))\nout = paddle.logsumexp(x)","intended":""}');
INSERT INTO "evidence" VALUES(6,'{"signature":"8d0aabf714800f23bb69dae514357935","kind":"crash","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"remainder","args":{"x":{"dtype":"int64","shape":[],"data":"AQAAAAAAAAA=","layout":"contiguous","role":"data"},"y":{"dtype":"int64","shape":[1],"data":"AAAAAAAAAAA=","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1},"subject":{"status":"crashed","error":"SIGFPE","stack":["paddle::experimental::remainder","remainder_ad_func","paddle::pybind::eager_api_remainder"]},"reference":{"status":"raised","error":"RuntimeError: ZeroDivisionError"},"verdicts":[{"kind":"crash"}]},"verdict":{"kind":"crash"}},"facts":["0-d","broadcast","lower_rank","zero"],"trigger":{"clauses":[{"facts":["0-d","broadcast","lower_rank","zero"],"dtypes":["int32","int64"]},{"facts":["broadcast","lower_rank","rank>=2","zero"],"dtypes":["int32","int64"]}],"needs":["an integer dtype","a 0 in y","x of lower rank than y"],"any_of":["layout","call form"],"dtypes":["int32","int64"]},"detail":"","title":"remainder: SIGFPE, with an integer dtype, a 0 in y, x of lower rank than y","call":"x = paddle.to_tensor(np.array(1, \"int64\"))\ny = paddle.to_tensor(np.array([0], \"int64\"))\nout = paddle.remainder(x, y)","intended":""}');
INSERT INTO "evidence" VALUES(7,'{"signature":"94b1b861d4aadca14ef49100d1af7376","kind":"gradient","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"cumprod","args":{"x":{"dtype":"complex64","shape":[2],"data":"AACAPwAAAAAAAAAAAACAPw==","layout":"contiguous","role":"data"},"dtype":"float32"},"form":"function","grad":true,"broken":null,"repeat":1},"subject":{"status":"returned","outputs":[{"dtype":"float32","shape":[2],"data":"AACAPwAAAAA="}],"gradients":[{"dtype":"complex64","shape":[2],"data":"AAAAQAAAAAAAAKBAAAAAAA=="}]},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[2],"data":"AACAPwAAAAA="}],"gradients":[{"dtype":"complex64","shape":[2],"data":"AAAAQAAAAAAAAACAAAAAAA=="}]},"verdicts":[{"kind":"gradient","expected":{"dtype":"complex128","shape":[2],"data":"AAAAAAAAAEAAAAAAAAAAAAAAAAAAAACAAAAAAAAAAAA="},"tolerance":{"dtype":"float64","shape":[2],"data":"AAAAAAAA8H+xgeyYtfjoPg=="}}]},"verdict":{"kind":"gradient","expected":{"dtype":"complex128","shape":[2],"data":"AAAAAAAAAEAAAAAAAAAAAAAAAAAAAACAAAAAAAAAAAA="},"tolerance":{"dtype":"float64","shape":[2],"data":"AAAAAAAA8H+xgeyYtfjoPg=="}}},"facts":["dtype","grad","several"],"trigger":{"clauses":[{"facts":["dtype","grad","several"],"dtypes":["bfloat16","bool","complex128","complex64","float16","float32","float64","int16","int32","int64","int8","uint8"]}],"needs":["a complex dtype","several elements in x","dtype given","the backward pass"],"any_of":["call form"],"dtypes":["complex128","complex64"]},"detail":"","title":"cumprod: gradient 5+0j instead of -0+0j, with a complex dtype, several elements in x, dtype given","call":"x = paddle.to_tensor(np.array([complex(1.0, 0.0), complex(0.0, 1.0)], \"complex64\"))\nx.stop_gradient = False\nout = paddle.cumprod(x, dtype=''float32'')","intended":""}');
INSERT INTO "evidence" VALUES(8,'{"signature":"c06524f1f96f7658e15052a1779dce58","kind":"rejects","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"cumprod","args":{"x":{"dtype":"float32","shape":[],"data":"AACAPw==","layout":"contiguous","role":"data"},"dim":-1},"form":"function","grad":false,"broken":null,"repeat":1},"subject":{"status":"raised","error":"ValueError: (InvalidArgument) The input dim of CumprodOp should be larger than the opposite rank of input x which is 0.But received dim=-1\n  [Hint: Expected cumprod_dim >= -dim.size(), but received cumprod_dim:-1 < -dim.size():0.] (at /paddle/paddle/phi/kernels/funcs/cumprod.h:25)\n"},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[],"data":"AACAPw=="}]},"verdicts":[{"kind":"rejects"}]},"verdict":{"kind":"rejects"}},"facts":["0-d","dim","dim<0"],"trigger":{"clauses":[{"facts":["0-d","dim","dim<0"],"dtypes":["complex128","complex64","float32","float64","int32","int64"]}],"needs":["0-d x","negative dim"],"any_of":["dtype","call form"],"dtypes":["complex128","complex64","float32","float64","int32","int64"]},"detail":"ValueError: (InvalidArgument) The input dim of CumprodOp should be larger than the opposite rank of input x which is #But received dim=#","title":"cumprod: raises ValueError: The input dim of CumprodOp should be larger than the opposite rank of ..., with 0-d x, negative dim","call":"x = paddle.to_tensor(np.array(1.0, \"float32\"))\nout = paddle.cumprod(x, dim=-1)","intended":""}');
CREATE TABLE findings (
	id INTEGER NOT NULL, 
	signature TEXT NOT NULL, 
	op TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	reference TEXT NOT NULL, 
	title TEXT NOT NULL, 
	call TEXT NOT NULL, 
	elements INTEGER NOT NULL, 
	dtypes TEXT NOT NULL, 
	words TEXT NOT NULL, 
	status TEXT NOT NULL, 
	url TEXT, 
	duplicate_of INTEGER, 
	hits BIGINT NOT NULL, 
	first_campaign_id INTEGER NOT NULL, 
	first_seen DATETIME NOT NULL, 
	last_seen DATETIME NOT NULL, 
	CONSTRAINT pk_findings PRIMARY KEY (id), 
	CONSTRAINT fk_findings_duplicate_of FOREIGN KEY(duplicate_of) REFERENCES findings (id), 
	CONSTRAINT fk_findings_first_campaign_id FOREIGN KEY(first_campaign_id) REFERENCES campaigns (id), 
	CONSTRAINT uq_findings_signature UNIQUE (signature)
);
INSERT INTO "findings" VALUES(1,'b0892f5ad2c3f7966c3e276603a7cca8','cumprod','dtype','paddle:cpu','torch:cpu','cumprod: int32 stays int32 instead of int64','x = paddle.to_tensor(np.array([1], "int32"))
out = paddle.cumprod(x)',1,' int32 ','cumprod: int32 stays int32 instead of int64
x = paddle.to_tensor(np.array([1], "int32"))
out = paddle.cumprod(x)','reported','https://example.com/issues/1',NULL,248,1,'2026-12-25 15:24:48.140830','2026-12-25 15:24:54.319123');
INSERT INTO "findings" VALUES(2,'5cf022e8386f34dad16976fdedbffa02','kthvalue','gradient','paddle:cpu','torch:cpu','kthvalue: gradient 1 instead of 2, with 0-d x','x = paddle.to_tensor(np.array(1.0, "float32"))
x.stop_gradient = False
out = paddle.kthvalue(x, 1)',1,' float32 float64 ','kthvalue: gradient 1 instead of 2, with 0-d x
x = paddle.to_tensor(np.array(1.0, "float32"))
x.stop_gradient = false
out = paddle.kthvalue(x, 1)','new',NULL,NULL,58,1,'2026-12-25 15:24:48.628680','2026-12-25 15:24:52.359561');
INSERT INTO "findings" VALUES(3,'8f940392df5f26586a250f821902249f','remainder','value','paddle:cpu','torch:cpu','remainder: torch nan instead of 5.5901e-309, with float64, several elements in x, a tiny value in y','x = paddle.to_tensor(np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float64"))
y = paddle.to_tensor(np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 2e-308], "float64"))
out = paddle.remainder(x, y)',16,' float64 ','remainder: torch nan instead of 5.5901e-309, with float64, several elements in x, a tiny value in y
x = paddle.to_tensor(np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float64"))
y = paddle.to_tensor(np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 2e-308], "float64"))
out = paddle.remainder(x, y)','duplicate',NULL,2,15,1,'2026-12-25 15:24:49.558519','2026-12-25 15:24:56.641500');
INSERT INTO "findings" VALUES(4,'2414c561b833f65f0a470ba2433bd8ab','logsumexp','rejects','paddle:cpu','torch:cpu','logsumexp: raises ValueError: The input tensor X''s dimensions of logsumexp should be less or equal than 4, with x of rank 5 or more','x = paddle.to_tensor(np.array([[[[[1.0]]]]], "float32"))
out = paddle.logsumexp(x)',1,' float32 float64 int16 int32 int64 int8 uint8 ','logsumexp: raises valueerror: the input tensor x''s dimensions of logsumexp should be less or equal than 4, with x of rank 5 or more
x = paddle.to_tensor(np.array([[[[[1.0]]]]], "float32"))
out = paddle.logsumexp(x)','intended',NULL,NULL,524,1,'2026-12-25 15:24:49.684995','2026-12-25 15:24:54.060641');
INSERT INTO "findings" VALUES(5,'35b378650e90621f54e893a6d8174d0d','logsumexp','value','paddle:cpu','torch:cpu','logsumexp: nan instead of inf, with an infinity in x','x = paddle.to_tensor(np.array([np.inf], "float32"))
out = paddle.logsumexp(x)',1,' float32 float64 ','logsumexp: nan instead of inf, with an infinity in x
x = paddle.to_tensor(np.array([np.inf], "float32"))
out = paddle.logsumexp(x)','new',NULL,NULL,57,1,'2026-12-25 15:24:49.844319','2026-12-25 15:24:54.060669');
INSERT INTO "findings" VALUES(6,'8d0aabf714800f23bb69dae514357935','remainder','crash','paddle:cpu','torch:cpu','remainder: SIGFPE, with an integer dtype, a 0 in y, x of lower rank than y','x = paddle.to_tensor(np.array(1, "int64"))
y = paddle.to_tensor(np.array([0], "int64"))
out = paddle.remainder(x, y)',2,' int32 int64 ','remainder: sigfpe, with an integer dtype, a 0 in y, x of lower rank than y
x = paddle.to_tensor(np.array(1, "int64"))
y = paddle.to_tensor(np.array([0], "int64"))
out = paddle.remainder(x, y)','new',NULL,NULL,6,1,'2026-12-25 15:24:50.214698','2026-12-25 15:24:56.641459');
INSERT INTO "findings" VALUES(7,'94b1b861d4aadca14ef49100d1af7376','cumprod','gradient','paddle:cpu','torch:cpu','cumprod: gradient 5+0j instead of -0+0j, with a complex dtype, several elements in x, dtype given','x = paddle.to_tensor(np.array([complex(1.0, 0.0), complex(0.0, 1.0)], "complex64"))
x.stop_gradient = False
out = paddle.cumprod(x, dtype=''float32'')',2,' complex128 complex64 ','cumprod: gradient 5+0j instead of -0+0j, with a complex dtype, several elements in x, dtype given
x = paddle.to_tensor(np.array([complex(1.0, 0.0), complex(0.0, 1.0)], "complex64"))
x.stop_gradient = false
out = paddle.cumprod(x, dtype=''float32'')','new',NULL,NULL,41,1,'2026-12-25 15:24:50.865194','2026-12-25 15:24:54.319072');
INSERT INTO "findings" VALUES(8,'c06524f1f96f7658e15052a1779dce58','cumprod','rejects','paddle:cpu','torch:cpu','cumprod: raises ValueError: The input dim of CumprodOp should be larger than the opposite rank of ..., with 0-d x, negative dim','x = paddle.to_tensor(np.array(1.0, "float32"))
out = paddle.cumprod(x, dim=-1)',1,' complex128 complex64 float32 float64 int32 int64 ','cumprod: raises valueerror: the input dim of cumprodop should be larger than the opposite rank of ..., with 0-d x, negative dim
x = paddle.to_tensor(np.array(1.0, "float32"))
out = paddle.cumprod(x, dim=-1)','new',NULL,NULL,126,1,'2026-12-25 15:24:52.295527','2026-12-25 15:24:54.319149');
CREATE TABLE heartbeats (
	id TEXT NOT NULL, 
	role TEXT NOT NULL, 
	name TEXT NOT NULL, 
	host TEXT NOT NULL, 
	queues JSON NOT NULL, 
	slots INTEGER NOT NULL, 
	alive_until DATETIME NOT NULL, 
	CONSTRAINT pk_heartbeats PRIMARY KEY (id)
);
CREATE TABLE opfuzz_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT opfuzz_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "opfuzz_version" VALUES('0001');
CREATE TABLE pairs (
	campaign_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	subject TEXT NOT NULL, 
	reference TEXT NOT NULL, 
	queue TEXT NOT NULL, 
	last_planned DATETIME NOT NULL, 
	subject_build_id INTEGER, 
	reference_build_id INTEGER, 
	declined JSON NOT NULL, 
	problem TEXT, 
	abandoned BOOLEAN NOT NULL, 
	CONSTRAINT pk_pairs PRIMARY KEY (campaign_id, number), 
	CONSTRAINT fk_pairs_campaign_id FOREIGN KEY(campaign_id) REFERENCES campaigns (id), 
	CONSTRAINT fk_pairs_reference_build_id FOREIGN KEY(reference_build_id) REFERENCES builds (id), 
	CONSTRAINT fk_pairs_subject_build_id FOREIGN KEY(subject_build_id) REFERENCES builds (id)
);
INSERT INTO "pairs" VALUES(1,0,'paddle:cpu','torch:cpu','local.25b44e619b2c4c2999f39c19f68b006f','2026-12-25 15:24:47.700788',1,2,'{}',NULL,0);
CREATE TABLE replays (
	finding_id INTEGER NOT NULL, 
	build_id INTEGER NOT NULL, 
	stands BOOLEAN NOT NULL, 
	at DATETIME NOT NULL, 
	CONSTRAINT pk_replays PRIMARY KEY (finding_id, build_id), 
	CONSTRAINT fk_replays_build_id FOREIGN KEY(build_id) REFERENCES builds (id), 
	CONSTRAINT fk_replays_finding_id FOREIGN KEY(finding_id) REFERENCES findings (id)
);
INSERT INTO "replays" VALUES(1,1,1,'2026-12-25 15:25:03.445100');
INSERT INTO "replays" VALUES(2,1,1,'2026-12-25 15:25:03.513414');
INSERT INTO "replays" VALUES(5,1,1,'2026-12-25 15:25:03.562367');
INSERT INTO "replays" VALUES(6,1,1,'2026-12-25 15:25:03.615991');
INSERT INTO "replays" VALUES(7,1,1,'2026-12-25 15:25:03.671088');
INSERT INTO "replays" VALUES(8,1,1,'2026-12-25 15:25:03.716087');
CREATE TABLE shards (
	campaign_id INTEGER NOT NULL, 
	number BIGINT NOT NULL, 
	pair INTEGER NOT NULL, 
	op TEXT NOT NULL, 
	seed BIGINT NOT NULL, 
	cases INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	sent DATETIME, 
	holder TEXT, 
	lease_until DATETIME, 
	failures INTEGER NOT NULL, 
	cause TEXT, 
	counted JSON NOT NULL, 
	CONSTRAINT pk_shards PRIMARY KEY (campaign_id, number), 
	CONSTRAINT fk_shards_campaign_id FOREIGN KEY(campaign_id) REFERENCES campaigns (id)
);
CREATE TABLE shares (
	campaign_id INTEGER NOT NULL, 
	pair INTEGER NOT NULL, 
	op TEXT NOT NULL, 
	place INTEGER NOT NULL, 
	recheck_due BOOLEAN NOT NULL, 
	cases_left BIGINT, 
	rounds BIGINT NOT NULL, 
	seconds DOUBLE NOT NULL, 
	cases BIGINT NOT NULL, 
	compared BIGINT NOT NULL, 
	skipped BIGINT NOT NULL, 
	unconfirmed BIGINT NOT NULL, 
	rechecked BIGINT NOT NULL, 
	returned JSON NOT NULL, 
	refused JSON NOT NULL, 
	CONSTRAINT pk_shares PRIMARY KEY (campaign_id, pair, op), 
	CONSTRAINT fk_shares_campaign_id FOREIGN KEY(campaign_id) REFERENCES campaigns (id)
);
INSERT INTO "shares" VALUES(1,0,'logsumexp',0,0,0,4,3.40579172599973389878e+00,5000,4272,0,0,0,'{"int64": 528, "int32": 524, "uint8": 480, "int16": 492, "int8": 544, "float32": 444, "float64": 528}','{"bool": 19, "complex128": 11, "float16": 8, "complex64": 11, "bfloat16": 18}');
INSERT INTO "shares" VALUES(1,0,'cumprod',1,0,0,4,3.75475076799921225756e+00,5000,4109,0,0,0,'{"int32": 204, "float64": 168, "float32": 176, "int64": 184, "complex128": 220, "complex64": 216, "float32>int32": 46, "int8>int32": 12, "int64>int32": 58, "float64>int32": 56, "int64>int64": 68, "complex64>int64": 37, "complex128>int64": 22, "complex64>float64": 107, "int16>float64": 16, "complex128>float64": 89, "float32>float64": 89, "int64>float64": 118, "float32>float32": 108, "complex128>float32": 83, "float64>float32": 118, "int64>float32": 133, "float64>float64": 92, "int32>float64": 87, "complex64>float32": 101, "int32>float32": 108, "complex64>int32": 24, "complex128>int32": 61, "int32>int32": 56, "int32>int64": 48, "float64>int64": 28, "float32>int64": 42}','{"bool": 10, "bfloat16": 15, "float16": 13, "uint8": 16, "int8": 10, "int16": 10}');
INSERT INTO "shares" VALUES(1,0,'remainder',2,0,0,4,5.38998341200022,5000,2574,22,0,0,'{"float32": 504, "int32()+float32": 16, "float64": 436, "float64+float32": 6, "float64+int32()": 13, "float64+complex128": 5, "uint8+float32()": 2, "bfloat16+float64": 1, "complex128": 504, "complex128+int32()": 16, "complex128+int64": 6, "complex128+int16": 4, "int64": 402, "int64+uint8[]": 1, "float64+float16[]": 1, "bool+int32()": 2, "bool+complex64[]": 1, "bool+float32()": 2, "bfloat16+complex128[]": 1, "float32+complex64": 7, "float32+bfloat16": 3, "float32+int32()": 21, "uint8+complex128": 1, "float32()+uint8": 1, "bfloat16+complex128": 1, "complex128+float16": 10, "int8[]+float32()": 1, "float32()+int8[]": 1, "int8[]+float64[]": 1, "bool[]+float32()": 1, "float32()+bool[]": 1, "bool[]+int32()": 1, "bool[]+int32[]": 1, "complex128[]+bfloat16[]": 2, "complex128[]+float32()": 12, "complex128[]+int32[]": 1, "complex128[]+int16[]": 1, "int32": 409, "float32()+int32[]": 6, "int32[]+complex128[]": 1, "int32[]+float32()": 6, "int32+float32()": 14, "float32()+int16": 2, "int16+float32()": 1, "float32()+int8": 1, "complex64": 440, "complex64+float16": 3, "complex64+int32()": 13, "complex64+bool": 6, "float32()+bool": 1, "complex64+float32()": 12, "complex64+int8": 1, "float32()+complex128": 23, "int32[]+complex64[]": 1, "float16[]+bfloat16[]": 1, "complex64[]+int32()": 4, "int32()+complex64[]": 1, "complex64[]+int64[]": 1, "int32()+float32[]": 2, "float32[]+complex64[]": 1, "int64+float32()": 9, "int32+complex128": 3, "complex64+int32": 1, "complex64+int64": 9, "int32()+complex128": 20, "complex128+int32": 4, "int64+complex128[]": 1, "float16+complex64[]": 1, "complex128+float64[]": 2, "float64+int32[]": 1, "complex64+int32[]": 1, "complex64+float32[]": 1, "float16+complex128": 2, "float32()+complex64": 13, "complex128+uint8": 5, "float64+float16": 1, "int32()+complex64": 9, "complex128+float32()": 13, "complex128+int8": 7, "complex64+uint8": 4, "int32[]+float32": 3, "int32[]+int64": 1, "int32[]+float64": 2, "float64[]+uint8": 1, "int32()+float64": 18, "complex128[]+int64": 1, "complex128[]+int8": 1, "complex64[]+float32()": 2, "int64[]+float32()": 4, "float32()+int32": 11, "float64[]+int8": 4, "float64[]+complex64": 1, "complex64[]+int8": 1, "complex64[]+float32": 1, "complex64[]+float64": 1, "complex64[]+bfloat16": 1, "complex64[]+bool": 1, "int64[]+complex128": 1, "int64[]+bool": 1, "int64[]+float64": 1, "float64[]+int32()": 1, "float32+complex128": 4, "complex128+complex64": 5, "float64+complex64": 3, "complex64+float32": 2, "complex128+float32": 5, "complex128+bool": 4, "float32()+complex64[]": 2, "int32()+complex128[]": 1, "float64+bfloat16": 3, "complex128[]+int32()": 4, "float32[]+complex128": 2, "float64[]+bool": 1, "float32[]+int16[]": 3, "complex64[]+float64[]": 2, "complex64[]+bool[]": 1, "complex128[]+float32[]": 1, "float64[]+complex128[]": 1, "int32()+float64[]": 1, "complex64+bfloat16": 4, "complex64+float64": 7, "complex128+float64": 2, "float32()+int64": 15, "float32+uint8[]": 1, "int32+float64[]": 1, "int32+int16[]": 1, "int32+int8[]": 1, "complex64+bfloat16[]": 1, "complex64+complex128[]": 1, "float32+float16": 4, "complex128+bfloat16": 6, "float32+float64": 4, "complex64+complex128": 1, "float32[]+int64[]": 1, "float32[]+int32()": 2, "int32[]+int8[]": 1, "complex64[]+bfloat16[]": 1, "complex64+int16": 3, "int32+complex64": 1, "int64+complex64": 4, "float32[]+bool": 1, "int64+complex128": 2, "float64[]+int8[]": 2, "float64[]+bfloat16[]": 1, "float32[]+bool[]": 1, "float32[]+uint8[]": 1, "complex128[]+complex64[]": 1, "float32()+complex128[]": 2}','{"uint8": 13, "uint8+float16": 1, "bfloat16": 15, "int8": 19, "bool": 16, "float16": 19, "int16": 10, "int16+float32": 1, "bool+float32": 1, "float64+uint8": 2, "int16+float64": 1, "int16+bool": 1, "int32+uint8": 1, "float64+bool": 3, "int32+int64": 3, "int32+bfloat16": 3, "int64+uint8": 2, "float32+int8": 2, "int64+int16": 4, "int32+int8": 2, "int64+float64": 3, "int32[]+int8": 1, "float32+int16": 4, "float32+int32": 3, "int64+float16": 2, "int32+float32": 2, "int32+float16": 1, "int32+bool": 4, "float64+int8": 3, "int32[]+bfloat16[]": 1, "int64[]+bfloat16[]": 1, "int32+float64": 1, "float64+int64": 2, "int32+int16": 1, "int64+int8": 2, "float32+uint8": 1, "int64+int32": 1, "float32+bool": 1}');
INSERT INTO "shares" VALUES(1,0,'kthvalue',3,0,0,4,2.44695829800002684351e+00,5000,3328,0,0,0,'{"float32": 784, "int64": 760, "int32": 756, "float64": 740}','{"int16": 22, "float16": 12, "complex128": 18, "int8": 15, "bool": 33, "bfloat16": 15, "uint8": 19, "complex64": 8}');
CREATE TABLE sightings (
	finding_id INTEGER NOT NULL, 
	campaign_id INTEGER NOT NULL, 
	subject_build_id INTEGER NOT NULL, 
	reference_build_id INTEGER NOT NULL, 
	hits BIGINT NOT NULL, 
	last_seen DATETIME NOT NULL, 
	CONSTRAINT pk_sightings PRIMARY KEY (finding_id, campaign_id, subject_build_id, reference_build_id), 
	CONSTRAINT fk_sightings_campaign_id FOREIGN KEY(campaign_id) REFERENCES campaigns (id), 
	CONSTRAINT fk_sightings_finding_id FOREIGN KEY(finding_id) REFERENCES findings (id), 
	CONSTRAINT fk_sightings_reference_build_id FOREIGN KEY(reference_build_id) REFERENCES builds (id), 
	CONSTRAINT fk_sightings_subject_build_id FOREIGN KEY(subject_build_id) REFERENCES builds (id)
);
INSERT INTO "sightings" VALUES(1,1,1,2,248,'2026-12-25 15:24:54.319131');
INSERT INTO "sightings" VALUES(2,1,1,2,58,'2026-12-25 15:24:52.359583');
INSERT INTO "sightings" VALUES(3,1,1,2,15,'2026-12-25 15:24:56.641507');
INSERT INTO "sightings" VALUES(4,1,1,2,524,'2026-12-25 15:24:54.060654');
INSERT INTO "sightings" VALUES(5,1,1,2,57,'2026-12-25 15:24:54.060674');
INSERT INTO "sightings" VALUES(6,1,1,2,6,'2026-12-25 15:24:56.641479');
INSERT INTO "sightings" VALUES(7,1,1,2,41,'2026-12-25 15:24:54.319096');
INSERT INTO "sightings" VALUES(8,1,1,2,126,'2026-12-25 15:24:54.319156');
CREATE INDEX ix_campaigns_ended ON campaigns (ended);
CREATE INDEX ix_campaigns_name ON campaigns (name);
CREATE INDEX ix_campaigns_webhook_due ON campaigns (webhook_due);
CREATE INDEX ix_findings_first_campaign_id ON findings (first_campaign_id);
CREATE INDEX ix_findings_first_seen ON findings (first_seen);
CREATE INDEX ix_findings_kind ON findings (kind);
CREATE INDEX ix_findings_op ON findings (op);
CREATE INDEX ix_findings_status ON findings (status);
CREATE INDEX ix_shards_state ON shards (state);
CREATE INDEX ix_changes_campaign_id ON changes (campaign_id);
CREATE INDEX ix_changes_finding_id ON changes (finding_id);
CREATE INDEX ix_sightings_campaign_id ON sightings (campaign_id);
COMMIT;

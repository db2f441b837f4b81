-- A campaign's database as schema 0001 wrote it, less most of its support table. Never regenerate it.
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
	state TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	reference TEXT NOT NULL, 
	operators JSON NOT NULL, 
	seed BIGINT NOT NULL, 
	seconds_budget DOUBLE, 
	cases_budget BIGINT, 
	started DATETIME NOT NULL, 
	ended DATETIME, 
	CONSTRAINT pk_campaigns PRIMARY KEY (id)
);
INSERT INTO "campaigns" VALUES(1,'finished','paddle:cpu','torch:cpu','["remainder", "logsumexp", "cumprod", "kthvalue"]',1,NULL,20000,'2026-12-25 13:35:22.526228','2026-12-25 13:35:29.109822');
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
	evidence TEXT NOT NULL, 
	status TEXT NOT NULL, 
	hits BIGINT NOT NULL, 
	first_campaign_id INTEGER NOT NULL, 
	first_seen DATETIME NOT NULL, 
	last_seen DATETIME NOT NULL, 
	CONSTRAINT pk_findings PRIMARY KEY (id), 
	CONSTRAINT fk_findings_first_campaign_id FOREIGN KEY(first_campaign_id) REFERENCES campaigns (id), 
	CONSTRAINT uq_findings_signature UNIQUE (signature)
);
INSERT INTO "findings" VALUES(1,'b0892f5ad2c3f7966c3e276603a7cca8','cumprod','dtype','paddle:cpu','torch:cpu','cumprod: int32 stays int32 instead of int64','x = paddle.to_tensor(np.array([1], "int32"))
out = paddle.cumprod(x)',1,' int32 ','{"signature":"b0892f5ad2c3f7966c3e276603a7cca8","kind":"dtype","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"cumprod","args":{"x":{"dtype":"int32","shape":[1],"data":"AQAAAA==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1},"subject":{"status":"returned","outputs":[{"dtype":"int32","shape":[1],"data":"AQAAAA=="}]},"reference":{"status":"returned","outputs":[{"dtype":"int64","shape":[1],"data":"AQAAAAAAAAA="}]},"verdicts":[{"kind":"dtype"}]},"verdict":{"kind":"dtype"}},"facts":[],"trigger":{"clauses":[{"facts":[],"dtypes":["int32"]}],"needs":["int32"],"any_of":["layout"],"dtypes":["int32"]},"detail":"","title":"cumprod: int32 stays int32 instead of int64","call":"x = paddle.to_tensor(np.array([1], \"int32\"))\nout = paddle.cumprod(x)","intended":""}','new',268,1,'2026-12-25 13:35:22.721786','2026-12-25 13:35:27.901429');
INSERT INTO "findings" VALUES(2,'35b378650e90621f54e893a6d8174d0d','logsumexp','value','paddle:cpu','torch:cpu','logsumexp: nan instead of inf, with an infinity in x','x = paddle.to_tensor(np.array([np.inf], "float32"))
out = paddle.logsumexp(x)',1,' float32 float64 ','{"signature":"35b378650e90621f54e893a6d8174d0d","kind":"value","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"logsumexp","args":{"x":{"dtype":"float32","shape":[1],"data":"AACAfw==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1},"subject":{"status":"returned","outputs":[{"dtype":"float32","shape":[],"data":"AADA/w=="}]},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[],"data":"AACAfw=="}]},"verdicts":[{"kind":"value","expected":{"dtype":"float64","shape":[],"data":"AAAAAAAA8H8="},"tolerance":{"dtype":"float64","shape":[],"data":"8WjjiLX45D4="}}]},"verdict":{"kind":"value","expected":{"dtype":"float64","shape":[],"data":"AAAAAAAA8H8="},"tolerance":{"dtype":"float64","shape":[],"data":"8WjjiLX45D4="}}},"facts":["inf","large"],"trigger":{"clauses":[{"facts":["inf","large"],"dtypes":["float32","float64"]},{"facts":["inf","large","negative"],"dtypes":["float32","float64"]}],"needs":["an infinity in x"],"any_of":["dtype","layout","call form"],"dtypes":["float32","float64"]},"detail":"","title":"logsumexp: nan instead of inf, with an infinity in x","call":"x = paddle.to_tensor(np.array([np.inf], \"float32\"))\nout = paddle.logsumexp(x)","intended":""}','new',63,1,'2026-12-25 13:35:22.793168','2026-12-25 13:35:27.043000');
INSERT INTO "findings" VALUES(3,'c06524f1f96f7658e15052a1779dce58','cumprod','rejects','paddle:cpu','torch:cpu','cumprod: raises ValueError: The input dim of CumprodOp should be larger than the opposite rank of , with 0-d x, negative dim','x = paddle.to_tensor(np.array(1.0, "float32"))
out = paddle.cumprod(x, dim=-1)',1,' complex128 complex64 float32 float64 int32 int64 ','{"signature":"c06524f1f96f7658e15052a1779dce58","kind":"rejects","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"cumprod","args":{"x":{"dtype":"float32","shape":[],"data":"AACAPw==","layout":"contiguous","role":"data"},"dim":-1},"form":"function","grad":false,"broken":null,"repeat":1},"subject":{"status":"raised","error":"ValueError: (InvalidArgument) The input dim of CumprodOp should be larger than the opposite rank of input x which is 0.But received dim=-1\n  [Hint: Expected cumprod_dim >= -dim.size(), but received cumprod_dim:-1 < -dim.size():0.] (at /paddle/paddle/phi/kernels/funcs/cumprod.h:25)\n"},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[],"data":"AACAPw=="}]},"verdicts":[{"kind":"rejects"}]},"verdict":{"kind":"rejects"}},"facts":["0-d","dim","dim<0"],"trigger":{"clauses":[{"facts":["0-d","dim","dim<0"],"dtypes":["complex128","complex64","float32","float64","int32","int64"]}],"needs":["0-d x","negative dim"],"any_of":["dtype","call form"],"dtypes":["complex128","complex64","float32","float64","int32","int64"]},"detail":"ValueError: (InvalidArgument) The input dim of CumprodOp should be larger than the opposite rank of input x which is #But received dim=#","title":"cumprod: raises ValueError: The input dim of CumprodOp should be larger than the opposite rank of , with 0-d x, negative dim","call":"x = paddle.to_tensor(np.array(1.0, \"float32\"))\nout = paddle.cumprod(x, dim=-1)","intended":""}','new',160,1,'2026-12-25 13:35:22.953989','2026-12-25 13:35:27.906343');
INSERT INTO "findings" VALUES(4,'94b1b861d4aadca14ef49100d1af7376','cumprod','gradient','paddle:cpu','torch:cpu','cumprod: gradient 5+0j instead of -0+0j, with a complex dtype, several elements in x, dtype given','x = paddle.to_tensor(np.array([complex(1.0, 0.0), complex(0.0, 1.0)], "complex64"))
x.stop_gradient = False
out = paddle.cumprod(x, dtype=''float32'')',2,' complex128 complex64 ','{"signature":"94b1b861d4aadca14ef49100d1af7376","kind":"gradient","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"cumprod","args":{"x":{"dtype":"complex64","shape":[2],"data":"AACAPwAAAAAAAAAAAACAPw==","layout":"contiguous","role":"data"},"dtype":"float32"},"form":"function","grad":true,"broken":null,"repeat":1},"subject":{"status":"returned","outputs":[{"dtype":"float32","shape":[2],"data":"AACAPwAAAAA="}],"gradients":[{"dtype":"complex64","shape":[2],"data":"AAAAQAAAAAAAAKBAAAAAAA=="}]},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[2],"data":"AACAPwAAAAA="}],"gradients":[{"dtype":"complex64","shape":[2],"data":"AAAAQAAAAAAAAACAAAAAAA=="}]},"verdicts":[{"kind":"gradient","expected":{"dtype":"complex128","shape":[2],"data":"AAAAAAAAAEAAAAAAAAAAAAAAAAAAAACAAAAAAAAAAAA="},"tolerance":{"dtype":"float64","shape":[2],"data":"AAAAAAAA8H+xgWyWtfjoPg=="}}]},"verdict":{"kind":"gradient","expected":{"dtype":"complex128","shape":[2],"data":"AAAAAAAAAEAAAAAAAAAAAAAAAAAAAACAAAAAAAAAAAA="},"tolerance":{"dtype":"float64","shape":[2],"data":"AAAAAAAA8H+xgWyWtfjoPg=="}}},"facts":["dtype","grad","several"],"trigger":{"clauses":[{"facts":["dtype","grad","several"],"dtypes":["bfloat16","bool","complex128","complex64","float16","float32","float64","int16","int32","int64","int8","uint8"]}],"needs":["a complex dtype","several elements in x","dtype given","the backward pass"],"any_of":["call form"],"dtypes":["complex128","complex64"]},"detail":"","title":"cumprod: gradient 5+0j instead of -0+0j, with a complex dtype, several elements in x, dtype given","call":"x = paddle.to_tensor(np.array([complex(1.0, 0.0), complex(0.0, 1.0)], \"complex64\"))\nx.stop_gradient = False\nout = paddle.cumprod(x, dtype=''float32'')","intended":""}','new',67,1,'2026-12-25 13:35:23.254903','2026-12-25 13:35:27.899865');
INSERT INTO "findings" VALUES(5,'8f940392df5f26586a250f821902249f','remainder','value','paddle:cpu','torch:cpu','remainder: torch nan instead of 0, with several elements in x, a large value in x, a fraction in y','x = paddle.to_tensor(np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 2e+38, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 16.0], "float32"))
y = paddle.to_tensor(np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 0.5, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 16.0], "float32"))
out = paddle.remainder(x, y)',32,' float32 float64 ','{"signature":"8f940392df5f26586a250f821902249f","kind":"value","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"remainder","args":{"x":{"dtype":"float32","shape":[16],"data":"AACAPwAAAEAAAEBAAACAQAAAoEAAAMBAAADgQAAAAEGZdhZ/AAAgQQAAMEEAAEBBAABQQQAAYEEAAHBBAACAQQ==","layout":"contiguous","role":"data"},"y":{"dtype":"float32","shape":[16],"data":"AACAPwAAAEAAAEBAAACAQAAAoEAAAMBAAADgQAAAAEEAAAA/AAAgQQAAMEEAAEBBAABQQQAAYEEAAHBBAACAQQ==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1},"subject":{"status":"returned","outputs":[{"dtype":"float32","shape":[16],"data":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=="}]},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[16],"data":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAD/////AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=="}]},"verdicts":[{"kind":"value","side":"reference","expected":{"dtype":"float64","shape":[16],"data":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="},"tolerance":{"dtype":"float64","shape":[16],"data":"AAAAAAAA8H8AAAAAAADwfwAAAAAAAPB/AAAAAAAA8H8AAAAAAADwfwAAAAAAAPB/AAAAAAAA8H8AAAAAAADwf3npJuk5lmFAAAAAAAAA8H8AAAAAAADwfwAAAAAAAPB/AAAAAAAA8H8AAAAAAADwfwAAAAAAAPB/AAAAAAAA8H8="}}]},"verdict":{"kind":"value","side":"reference","expected":{"dtype":"float64","shape":[16],"data":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="},"tolerance":{"dtype":"float64","shape":[16],"data":"AAAAAAAA8H8AAAAAAADwfwAAAAAAAPB/AAAAAAAA8H8AAAAAAADwfwAAAAAAAPB/AAAAAAAA8H8AAAAAAADwf3npJuk5lmFAAAAAAAAA8H8AAAAAAADwfwAAAAAAAPB/AAAAAAAA8H8AAAAAAADwfwAAAAAAAPB/AAAAAAAA8H8="}}},"facts":["fraction","large","several"],"trigger":{"clauses":[{"facts":["fraction","large","several"],"dtypes":["bfloat16","float16","float32","float64"]}],"needs":["several elements in x","a large value in x","a fraction in y"],"any_of":["dtype","call form"],"dtypes":["float32","float64"]},"detail":"NaN","title":"remainder: torch nan instead of 0, with several elements in x, a large value in x, a fraction in y","call":"x = paddle.to_tensor(np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 2e+38, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 16.0], \"float32\"))\ny = paddle.to_tensor(np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 0.5, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 16.0], \"float32\"))\nout = paddle.remainder(x, y)","intended":""}','new',12,1,'2026-12-25 13:35:23.417660','2026-12-25 13:35:28.983118');
INSERT INTO "findings" VALUES(6,'5cf022e8386f34dad16976fdedbffa02','kthvalue','gradient','paddle:cpu','torch:cpu','kthvalue: gradient 1 instead of 2, with 0-d x','x = paddle.to_tensor(np.array(1.0, "float32"))
x.stop_gradient = False
out = paddle.kthvalue(x, 1)',1,' float32 float64 ','{"signature":"5cf022e8386f34dad16976fdedbffa02","kind":"gradient","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"kthvalue","args":{"x":{"dtype":"float32","shape":[],"data":"AACAPw==","layout":"contiguous","role":"data"},"k":1},"form":"function","grad":true,"broken":null,"repeat":1},"subject":{"status":"returned","outputs":[{"dtype":"float32","shape":[],"data":"AACAPw=="},{"dtype":"int64","shape":[],"data":"AAAAAAAAAAA="}],"gradients":[{"dtype":"float32","shape":[],"data":"AACAPw=="}]},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[],"data":"AACAPw=="},{"dtype":"int64","shape":[],"data":"AAAAAAAAAAA="}],"gradients":[{"dtype":"float32","shape":[],"data":"AAAAQA=="}]},"verdicts":[{"kind":"gradient","expected":{"dtype":"float64","shape":[],"data":"AAAAAAAAAEA="},"tolerance":{"dtype":"float64","shape":[],"data":"jLxR0JLs7j4="}}]},"verdict":{"kind":"gradient","expected":{"dtype":"float64","shape":[],"data":"AAAAAAAAAEA="},"tolerance":{"dtype":"float64","shape":[],"data":"jLxR0JLs7j4="}}},"facts":["0-d","grad"],"trigger":{"clauses":[{"facts":["0-d","grad"],"dtypes":["float32","float64"]}],"needs":["0-d x","the backward pass"],"any_of":["dtype","call form"],"dtypes":["float32","float64"]},"detail":"","title":"kthvalue: gradient 1 instead of 2, with 0-d x","call":"x = paddle.to_tensor(np.array(1.0, \"float32\"))\nx.stop_gradient = False\nout = paddle.kthvalue(x, 1)","intended":""}','new',80,1,'2026-12-25 13:35:23.598398','2026-12-25 13:35:26.301724');
INSERT INTO "findings" VALUES(7,'8d0aabf714800f23bb69dae514357935','remainder','crash','paddle:cpu','torch:cpu','remainder: SIGFPE, with an integer dtype, 0-d x, a 0 in y','x = paddle.to_tensor(np.array(1, "int64"))
y = paddle.to_tensor(np.array([0], "int64"))
out = paddle.remainder(x, y)',2,' int32 int64 ','{"signature":"8d0aabf714800f23bb69dae514357935","kind":"crash","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"remainder","args":{"x":{"dtype":"int64","shape":[],"data":"AQAAAAAAAAA=","layout":"contiguous","role":"data"},"y":{"dtype":"int64","shape":[1],"data":"AAAAAAAAAAA=","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1},"subject":{"status":"crashed","error":"SIGFPE","stack":["paddle::experimental::remainder","remainder_ad_func","paddle::pybind::eager_api_remainder"]},"reference":{"status":"raised","error":"RuntimeError: ZeroDivisionError"},"verdicts":[{"kind":"crash"}]},"verdict":{"kind":"crash"}},"facts":["0-d","broadcast","lower_rank","zero"],"trigger":{"clauses":[{"facts":["0-d","broadcast","lower_rank","zero"],"dtypes":["int32","int64"]}],"needs":["an integer dtype","0-d x","a 0 in y"],"any_of":["layout","call form"],"dtypes":["int32","int64"]},"detail":"","title":"remainder: SIGFPE, with an integer dtype, 0-d x, a 0 in y","call":"x = paddle.to_tensor(np.array(1, \"int64\"))\ny = paddle.to_tensor(np.array([0], \"int64\"))\nout = paddle.remainder(x, y)","intended":""}','new',8,1,'2026-12-25 13:35:23.812278','2026-12-25 13:35:28.981496');
INSERT INTO "findings" VALUES(8,'2414c561b833f65f0a470ba2433bd8ab','logsumexp','rejects','paddle:cpu','torch:cpu','logsumexp: raises ValueError: The input tensor X''s dimensions of logsumexp should be less or equal than 4, with x of rank 5 or more','x = paddle.to_tensor(np.array([[[[[1.0]]]]], "float32"))
out = paddle.logsumexp(x)',1,' float32 float64 int16 int32 int64 int8 uint8 ','{"signature":"2414c561b833f65f0a470ba2433bd8ab","kind":"rejects","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"logsumexp","args":{"x":{"dtype":"float32","shape":[1,1,1,1,1],"data":"AACAPw==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1},"subject":{"status":"raised","error":"ValueError: (InvalidArgument) The input tensor X''s dimensions of logsumexp should be less or equal than 4. \n  [Hint: Expected input_rank <= 4, but received input_rank:5 > 4:4.] (at /paddle/paddle/phi/infermeta/unary.cc:2703)\n"},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[],"data":"AACAPw=="}]},"verdicts":[{"kind":"rejects"}]},"verdict":{"kind":"rejects"}},"facts":["rank>=2","rank>=3","rank>=4","rank>=5"],"trigger":{"clauses":[{"facts":["rank>=2","rank>=3","rank>=4","rank>=5"],"dtypes":["float32","float64","int16","int32","int64","int8","uint8"]}],"needs":["x of rank 5 or more"],"any_of":["dtype","layout","call form"],"dtypes":["float32","float64","int16","int32","int64","int8","uint8"]},"detail":"ValueError: (InvalidArgument) The input tensor X''s dimensions of logsumexp should be less or equal than #.","title":"logsumexp: raises ValueError: The input tensor X''s dimensions of logsumexp should be less or equal than 4, with x of rank 5 or more","call":"x = paddle.to_tensor(np.array([[[[[1.0]]]]], \"float32\"))\nout = paddle.logsumexp(x)","intended":"The input is documented to have at most 4 dimensions. (paddle.logsumexp''s documentation)"}','intended',499,1,'2026-12-25 13:35:24.468590','2026-12-25 13:35:27.041415');
INSERT INTO "findings" VALUES(9,'36478849649d9951e44ae0dc0ba6138e','remainder','crash','paddle:cpu','torch:cpu','remainder: SIGFPE, with an integer dtype, y of rank 2 or more, a 0 in y, x of lower rank than y','x = paddle.to_tensor(np.array([1], "int64"))
y = paddle.to_tensor(np.array([[0]], "int64"))
out = paddle.remainder(x, y)',2,' int32 int64 ','{"signature":"36478849649d9951e44ae0dc0ba6138e","kind":"crash","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"remainder","args":{"x":{"dtype":"int64","shape":[1],"data":"AQAAAAAAAAA=","layout":"contiguous","role":"data"},"y":{"dtype":"int64","shape":[1,1],"data":"AAAAAAAAAAA=","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1},"subject":{"status":"crashed","error":"SIGFPE","stack":["paddle::experimental::remainder","remainder_ad_func","paddle::pybind::eager_api_remainder"]},"reference":{"status":"raised","error":"RuntimeError: ZeroDivisionError"},"verdicts":[{"kind":"crash"}]},"verdict":{"kind":"crash"}},"facts":["broadcast","lower_rank","rank>=2","zero"],"trigger":{"clauses":[{"facts":["broadcast","lower_rank","rank>=2","zero"],"dtypes":["int32","int64"]}],"needs":["an integer dtype","y of rank 2 or more","a 0 in y","x of lower rank than y"],"any_of":["layout","call form"],"dtypes":["int32","int64"]},"detail":"","title":"remainder: SIGFPE, with an integer dtype, y of rank 2 or more, a 0 in y, x of lower rank than y","call":"x = paddle.to_tensor(np.array([1], \"int64\"))\ny = paddle.to_tensor(np.array([[0]], \"int64\"))\nout = paddle.remainder(x, y)","intended":""}','new',4,1,'2026-12-25 13:35:25.450330','2026-12-25 13:35:27.717667');
INSERT INTO "findings" VALUES(10,'fd5bf9dccb542284dabaef935ecbc882','remainder','crash','paddle:cpu','torch:cpu','remainder: SIGFPE, with an integer dtype, a large value in x, a negative value in x','x = paddle.to_tensor(np.array([-9223372036854775808], "int64"))
y = paddle.to_tensor(np.array([-1], "int64"))
out = paddle.remainder(x, y)',2,' int32 int64 ','{"signature":"fd5bf9dccb542284dabaef935ecbc882","kind":"crash","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"remainder","args":{"x":{"dtype":"int64","shape":[1],"data":"AAAAAAAAAIA=","layout":"contiguous","role":"data"},"y":{"dtype":"int64","shape":[1],"data":"//////////8=","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1},"subject":{"status":"crashed","error":"SIGFPE","stack":["paddle::experimental::remainder","remainder_ad_func","paddle::pybind::eager_api_remainder"]},"reference":{"status":"returned","outputs":[{"dtype":"int64","shape":[1],"data":"AAAAAAAAAAA="}]},"verdicts":[{"kind":"crash"}]},"verdict":{"kind":"crash"}},"facts":["large","negative"],"trigger":{"clauses":[{"facts":["large","negative"],"dtypes":["int16","int32","int64","int8","uint8"]}],"needs":["an integer dtype","a large value in x","a negative value in x"],"any_of":["layout","call form"],"dtypes":["int32","int64"]},"detail":"","title":"remainder: SIGFPE, with an integer dtype, a large value in x, a negative value in x","call":"x = paddle.to_tensor(np.array([-9223372036854775808], \"int64\"))\ny = paddle.to_tensor(np.array([-1], \"int64\"))\nout = paddle.remainder(x, y)","intended":""}','new',1,1,'2026-12-25 13:35:27.396640','2026-12-25 13:35:27.398899');
CREATE TABLE operator_counts (
	campaign_id INTEGER NOT NULL, 
	op TEXT NOT NULL, 
	cases BIGINT NOT NULL, 
	compared BIGINT NOT NULL, 
	skipped BIGINT NOT NULL, 
	unconfirmed BIGINT NOT NULL, 
	CONSTRAINT pk_operator_counts PRIMARY KEY (campaign_id, op), 
	CONSTRAINT fk_operator_counts_campaign_id FOREIGN KEY(campaign_id) REFERENCES campaigns (id)
);
INSERT INTO "operator_counts" VALUES(1,'logsumexp',5000,4318,0,0);
INSERT INTO "operator_counts" VALUES(1,'cumprod',5000,4122,0,0);
INSERT INTO "operator_counts" VALUES(1,'kthvalue',5000,3521,0,0);
INSERT INTO "operator_counts" VALUES(1,'remainder',5000,2662,28,0);
CREATE TABLE opfuzz_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT opfuzz_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "opfuzz_version" VALUES('0001');
CREATE TABLE shards (
	campaign_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	subject_build_id INTEGER NOT NULL, 
	reference_build_id INTEGER NOT NULL, 
	cases BIGINT NOT NULL, 
	ended DATETIME NOT NULL, 
	CONSTRAINT pk_shards PRIMARY KEY (campaign_id, number), 
	CONSTRAINT fk_shards_campaign_id FOREIGN KEY(campaign_id) REFERENCES campaigns (id), 
	CONSTRAINT fk_shards_reference_build_id FOREIGN KEY(reference_build_id) REFERENCES builds (id), 
	CONSTRAINT fk_shards_subject_build_id FOREIGN KEY(subject_build_id) REFERENCES builds (id)
);
INSERT INTO "shards" VALUES(1,1,1,2,400,'2026-12-25 13:35:22.850424');
INSERT INTO "shards" VALUES(1,2,1,2,400,'2026-12-25 13:35:23.308050');
INSERT INTO "shards" VALUES(1,4,1,2,400,'2026-12-25 13:35:23.655782');
INSERT INTO "shards" VALUES(1,3,1,2,400,'2026-12-25 13:35:23.942322');
INSERT INTO "shards" VALUES(1,5,1,2,800,'2026-12-25 13:35:24.010465');
INSERT INTO "shards" VALUES(1,7,1,2,1600,'2026-12-25 13:35:24.651709');
INSERT INTO "shards" VALUES(1,6,1,2,800,'2026-12-25 13:35:24.716089');
INSERT INTO "shards" VALUES(1,8,1,2,800,'2026-12-25 13:35:24.986092');
INSERT INTO "shards" VALUES(1,10,1,2,1600,'2026-12-25 13:35:25.456468');
INSERT INTO "shards" VALUES(1,9,1,2,800,'2026-12-25 13:35:25.539164');
INSERT INTO "shards" VALUES(1,12,1,2,2200,'2026-12-25 13:35:26.298767');
INSERT INTO "shards" VALUES(1,11,1,2,1600,'2026-12-25 13:35:26.322536');
INSERT INTO "shards" VALUES(1,13,1,2,2200,'2026-12-25 13:35:27.037989');
INSERT INTO "shards" VALUES(1,14,1,2,1600,'2026-12-25 13:35:27.708521');
INSERT INTO "shards" VALUES(1,15,1,2,2200,'2026-12-25 13:35:27.895162');
INSERT INTO "shards" VALUES(1,16,1,2,2200,'2026-12-25 13:35:28.971732');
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
INSERT INTO "sightings" VALUES(1,1,1,2,268,'2026-12-25 13:35:27.901437');
INSERT INTO "sightings" VALUES(2,1,1,2,63,'2026-12-25 13:35:27.043008');
INSERT INTO "sightings" VALUES(3,1,1,2,160,'2026-12-25 13:35:27.906351');
INSERT INTO "sightings" VALUES(4,1,1,2,67,'2026-12-25 13:35:27.899874');
INSERT INTO "sightings" VALUES(5,1,1,2,12,'2026-12-25 13:35:28.983127');
INSERT INTO "sightings" VALUES(6,1,1,2,80,'2026-12-25 13:35:26.301732');
INSERT INTO "sightings" VALUES(7,1,1,2,8,'2026-12-25 13:35:28.981506');
INSERT INTO "sightings" VALUES(8,1,1,2,499,'2026-12-25 13:35:27.041424');
INSERT INTO "sightings" VALUES(9,1,1,2,4,'2026-12-25 13:35:27.717676');
INSERT INTO "sightings" VALUES(10,1,1,2,1,'2026-12-25 13:35:27.398907');
CREATE TABLE support (
	campaign_id INTEGER NOT NULL, 
	op TEXT NOT NULL, 
	dtypes TEXT NOT NULL, 
	returned BIGINT NOT NULL, 
	refused BIGINT NOT NULL, 
	CONSTRAINT pk_support PRIMARY KEY (campaign_id, op, dtypes), 
	CONSTRAINT fk_support_campaign_id FOREIGN KEY(campaign_id) REFERENCES campaigns (id)
);
INSERT INTO "support" VALUES(1,'cumprod','int32',216,0);
INSERT INTO "support" VALUES(1,'cumprod','float64',186,0);
INSERT INTO "support" VALUES(1,'cumprod','float32',203,0);
INSERT INTO "support" VALUES(1,'cumprod','int64',177,0);
INSERT INTO "support" VALUES(1,'cumprod','complex128',246,0);
INSERT INTO "support" VALUES(1,'cumprod','complex64',237,0);
INSERT INTO "support" VALUES(1,'cumprod','bool',0,11);
INSERT INTO "support" VALUES(1,'cumprod','bfloat16',0,15);
INSERT INTO "support" VALUES(1,'cumprod','float16',0,9);
INSERT INTO "support" VALUES(1,'cumprod','uint8',0,13);
INSERT INTO "support" VALUES(1,'cumprod','int8',0,11);
INSERT INTO "support" VALUES(1,'cumprod','int16',0,14);
CREATE INDEX ix_findings_first_campaign_id ON findings (first_campaign_id);
CREATE INDEX ix_findings_first_seen ON findings (first_seen);
CREATE INDEX ix_findings_kind ON findings (kind);
CREATE INDEX ix_findings_op ON findings (op);
CREATE INDEX ix_findings_status ON findings (status);
CREATE INDEX ix_sightings_campaign_id ON sightings (campaign_id);
COMMIT;

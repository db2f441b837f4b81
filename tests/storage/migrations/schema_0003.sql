-- A database as schema 0003 wrote it: a campaign, a rule, some triage, a recheck and a check. Never regenerate it.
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
	webhook_error TEXT, max_elements BIGINT, 
	CONSTRAINT pk_campaigns PRIMARY KEY (id)
);
INSERT INTO "campaigns" VALUES(1,NULL,'finished',1,NULL,20000,NULL,0,20,NULL,'2026-12-25 20:54:16.561095',NULL,'2026-12-25 20:54:35.565352','{"campaign":1,"new":[{"id":6,"op":"nn.functional.prelu","kind":"crash","title":"nn.functional.prelu: SIGSEGV, with the backward pass, no gradient for x","subject":"paddle:cpu","url":null,"group":6},{"id":7,"op":"cumprod","kind":"gradient","title":"cumprod: torch gradient -0+0j instead of 5+0j, with a complex dtype, several elements in x, dtype given","subject":"paddle:cpu","url":null,"group":7},{"id":12,"op":"nn.functional.prelu","kind":"rejects","title":"nn.functional.prelu: raises ValueError: For mode ''all'', size of weight Alpha must be one. But received alpha''s size: 0, with empty x, x of rank 2 or more","subject":"paddle:cpu","url":null,"group":12},{"id":4,"op":"vander","kind":"dtype","title":"vander: int32 stays int32 instead of int64","subject":"paddle:cpu","url":null,"group":4},{"id":8,"op":"cumprod","kind":"dtype","title":"cumprod: int32 stays int32 instead of int64","subject":"paddle:cpu","url":null,"group":4},{"id":2,"op":"fmax","kind":"dtype","title":"fmax: float16 gives float32 instead of float16, with 0-d y, y of another dtype","subject":"paddle:cpu","url":null,"group":2},{"id":11,"op":"isclose","kind":"value","title":"isclose: True instead of False, with a tiny value in x, atol given","subject":"paddle:cpu","url":null,"group":11},{"id":10,"op":"isclose","kind":"value","title":"isclose: True instead of False, with complex64, a large value in y","subject":"paddle:cpu","url":null,"group":10},{"id":9,"op":"isclose","kind":"value","title":"isclose: True instead of False, with a float dtype, an infinity in y","subject":"paddle:cpu","url":null,"group":9},{"id":1,"op":"isclose","kind":"rejects","title":"isclose: raises RuntimeError: The value at dim 0 of Input(Input) is not equal to the Input(Other): 2 != 1, with shapes that differ","subject":"paddle:cpu","url":null,"group":1},{"id":5,"op":"cumprod","kind":"rejects","title":"cumprod: raises ValueError: The input dim of CumprodOp should be larger than the opposite rank of ..., with 0-d x, negative dim","subject":"paddle:cpu","url":null,"group":5}],"regressed":[],"fixed":[],"coverage":{"operators":5,"tried":5,"compared":5,"not_compared":[]},"summary":{"campaign":1,"state":"finished","seed":1,"cases":20000,"compared":14832,"unconfirmed":1,"seconds":19.0,"findings":12,"new_findings":12,"name":null,"started":"2026-12-25T20:54:16.561095Z","ended":"2026-12-25T20:54:35.565352Z","seconds_left":0.0,"cases_planned":20000,"rate":1052.6,"workers":0,"slots":0,"fixed":0,"regressed":0,"pairs":[{"subject":"paddle:cpu","reference":"torch:cpu","queue":"local.2f2cc7b7ccc24d21ab9fb3469337b929","subject_build":"paddle 3.3.1 cpu","reference_build":"torch 2.13.0+cpu cpu","cases":20000,"compared":14832,"rechecked":0,"operators":5,"operators_compared":5,"workers":0}],"set_aside":[],"warnings":[]}}',NULL,NULL,0,NULL,NULL);
INSERT INTO "campaigns" VALUES(2,NULL,'finished',0,NULL,NULL,1,0,1,NULL,'2026-12-25 20:54:47.927005',NULL,'2026-12-25 20:54:48.264813','{"campaign":2,"new":[],"regressed":[],"fixed":[],"coverage":{"operators":2,"tried":2,"compared":2,"not_compared":[]},"summary":{"campaign":2,"state":"finished","seed":0,"cases":2,"compared":2,"unconfirmed":0,"seconds":0.34,"findings":1,"new_findings":0,"name":null,"started":"2026-12-25T20:54:47.927005Z","ended":"2026-12-25T20:54:48.264813Z","seconds_left":0.0,"cases_planned":null,"rate":2.0,"workers":0,"slots":0,"fixed":0,"regressed":0,"pairs":[{"subject":"paddle:cpu","reference":"torch:cpu","queue":"local.b7b4aefa94f045938e42a0bd16ee5858","subject_build":"paddle 3.3.1 cpu","reference_build":"torch 2.13.0+cpu cpu","cases":2,"compared":2,"rechecked":0,"operators":2,"operators_compared":2,"workers":0}],"set_aside":[],"warnings":[]}}',NULL,NULL,0,NULL,4194304);
CREATE TABLE causes (
	finding_id INTEGER NOT NULL, 
	cause TEXT NOT NULL, 
	CONSTRAINT pk_causes PRIMARY KEY (finding_id, cause), 
	CONSTRAINT fk_causes_finding_id FOREIGN KEY(finding_id) REFERENCES findings (id)
);
INSERT INTO "causes" VALUES(1,'the check at binary.cc:60, with shapes that differ');
INSERT INTO "causes" VALUES(1,'isclose, with shapes that differ');
INSERT INTO "causes" VALUES(2,'promotion with a 0-d tensor');
INSERT INTO "causes" VALUES(2,'fmax/min, with 0-d input, mixed dtypes');
INSERT INTO "causes" VALUES(3,'fmax/min, with a large value');
INSERT INTO "causes" VALUES(4,'integer input keeps its dtype instead of widening');
INSERT INTO "causes" VALUES(4,'empty: dtype on integer input');
INSERT INTO "causes" VALUES(4,'vander: dtype on integer input');
INSERT INTO "causes" VALUES(5,'the check at cumprod.h:25, with 0-d input');
INSERT INTO "causes" VALUES(5,'cumprod, with 0-d input');
INSERT INTO "causes" VALUES(6,'SIGSEGV in phi::PReluGradKernel');
INSERT INTO "causes" VALUES(6,'prelu, with an input without gradient');
INSERT INTO "causes" VALUES(7,'cumprod, with dtype');
INSERT INTO "causes" VALUES(8,'integer input keeps its dtype instead of widening');
INSERT INTO "causes" VALUES(8,'cumprod: dtype on integer input');
INSERT INTO "causes" VALUES(9,'isclose, with NaN or an infinity');
INSERT INTO "causes" VALUES(10,'isclose, with a large value');
INSERT INTO "causes" VALUES(11,'isclose, with atol, a tiny value');
INSERT INTO "causes" VALUES(12,'the check at binary.cc:3488, with empty input');
INSERT INTO "causes" VALUES(12,'prelu, with empty input');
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
INSERT INTO "changes" VALUES(1,1,'new','reported','Sent upstream.',NULL,NULL,'2026-12-25 20:56:55.735843');
CREATE TABLE chunks (
	campaign_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	op TEXT, 
	file TEXT NOT NULL, 
	first_line BIGINT NOT NULL, 
	calls INTEGER NOT NULL, 
	planned BOOLEAN NOT NULL, 
	outcomes JSON NOT NULL, 
	text BLOB NOT NULL, 
	results BLOB, 
	CONSTRAINT pk_chunks PRIMARY KEY (campaign_id, number), 
	CONSTRAINT fk_chunks_campaign_id FOREIGN KEY(campaign_id) REFERENCES campaigns (id)
);
INSERT INTO "chunks" VALUES(2,0,NULL,'calls.txt',1,4,1,'{"finding": 1, "match": 1, "unknown_op": 1, "unreadable": 1}',X'78012B484C49C949D54B2ECD2D28CA4FD10849CD2BCE2FD28836D151308ED551CACC2B313652D2D45130D451D0E42A80A84D4C2A86AB33022A4ACBC94F842A83ABC9CB2FC9C8CC4BD7800B803401004CF52204',X'78015D50DB0AC2300CFD9592175F8668A79BEE5744246B332D6E49E95A15C47FB7A230F5F59CE4DC7677E034B414A0591680DE41031EADED696ED2E08358284052343250A63AC7D6F13163A33B32C61468846607ED62B3D5DD1AAD3665576FABCA94A4EBAA5A94581B831BD83F8AC949FF39613BC2375FFEF12CF1F4769D92243EB35CF9203E87C907AF741F4C89A78051829A7D3E67F31FFDD577A5C481D062DBD32444374F269255A82ED8272A5416522E8E8AF83588913E0D9C27D38FFD138D1F6AA2');
CREATE TABLE evidence (
	finding_id INTEGER NOT NULL, 
	json TEXT NOT NULL, 
	CONSTRAINT pk_evidence PRIMARY KEY (finding_id), 
	CONSTRAINT fk_evidence_finding_id FOREIGN KEY(finding_id) REFERENCES findings (id)
);
INSERT INTO "evidence" VALUES(1,'{"signature":"8d8c41570b019d114d14757401b6aab0","kind":"rejects","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"isclose","args":{"x":{"dtype":"float32","shape":[2],"data":"AACAPwAAAEA=","layout":"contiguous","role":"data"},"y":{"dtype":"float32","shape":[1],"data":"AACAPw==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0},"subject":{"status":"raised","error":"RuntimeError: (PreconditionNotMet) The value at dim 0 of Input(Input) is not equal to the Input(Other): 2 != 1.\n  [Hint: Expected input_dim[i] == other_dim[i], but received input_dim[i]:2 != other_dim[i]:1.] (at /paddle/paddle/phi/infermeta/binary.cc:60)\n"},"reference":{"status":"returned","outputs":[{"dtype":"bool","shape":[2],"data":"AQA="}]},"verdicts":[{"kind":"rejects"}]},"verdict":{"kind":"rejects"}},"facts":["broadcast","several"],"trigger":{"clauses":[{"facts":["broadcast"],"dtypes":["complex128","complex64","float32","float64"]}],"needs":["shapes that differ"],"any_of":["dtype","layout","call form","values","equal_nan"],"dtypes":["complex128","complex64","float32","float64"],"alternatives":[]},"detail":"RuntimeError: (PreconditionNotMet) The value at dim # of Input(Input) is not equal to the Input(Other): # != #.","title":"isclose: raises RuntimeError: The value at dim 0 of Input(Input) is not equal to the Input(Other): 2 != 1, with shapes that differ","call":"x = paddle.to_tensor(np.array([1.0, 2.0], \"float32\"))\ny = paddle.to_tensor(np.array([1.0], \"float32\"))\nout = paddle.isclose(x, y)","intended":"","kernels":["isclose"]}');
INSERT INTO "evidence" VALUES(2,'{"signature":"7df621139ef3848da9504b80907757b2","kind":"dtype","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"fmax","args":{"x":{"dtype":"float16","shape":[1],"data":"ADw=","layout":"contiguous","role":"data"},"y":{"dtype":"float32","shape":[],"data":"AACAPw==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0},"subject":{"status":"returned","outputs":[{"dtype":"float32","shape":[1],"data":"AACAPw=="}]},"reference":{"status":"returned","outputs":[{"dtype":"float16","shape":[1],"data":"ADw="}]},"verdicts":[{"kind":"dtype"}]},"verdict":{"kind":"dtype"}},"facts":["0-d","broadcast","mixed"],"trigger":{"clauses":[{"facts":["0-d","broadcast","mixed"],"dtypes":["bfloat16","bool","complex128","complex64","float16","float32","float64","int16","int32","int64","int8","uint8"]}],"needs":["float16 or bfloat16","0-d y","y of another dtype"],"any_of":["layout","call form","values"],"dtypes":["bfloat16","float16"],"alternatives":[]},"detail":"","title":"fmax: float16 gives float32 instead of float16, with 0-d y, y of another dtype","call":"x = paddle.to_tensor(np.array([1.0], \"float16\"))\ny = paddle.to_tensor(np.array(1.0, \"float32\"))\nout = paddle.fmax(x, y)","intended":"","kernels":["fmax"]}');
INSERT INTO "evidence" VALUES(3,'{"signature":"c17c78a4338fb0d992e0f030ead194fa","kind":"value","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"fmax","args":{"x":{"dtype":"int64","shape":[1],"data":"/////////38=","layout":"contiguous","role":"data"},"y":{"dtype":"int64","shape":[1],"data":"AQAAAAAAAAA=","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0},"subject":{"status":"returned","outputs":[{"dtype":"int64","shape":[1],"data":"AAAAAAAAAIA="}]},"reference":{"status":"returned","outputs":[{"dtype":"int64","shape":[1],"data":"/////////38="}]},"verdicts":[{"kind":"value","expected":{"dtype":"int64","shape":[1],"data":"/////////38="},"tolerance":{"dtype":"float64","shape":[1],"data":"AAAAAAAAAAA="},"basis":"exact"}]},"verdict":{"kind":"value","expected":{"dtype":"int64","shape":[1],"data":"/////////38="},"tolerance":{"dtype":"float64","shape":[1],"data":"AAAAAAAAAAA="},"basis":"exact"}},"facts":["large"],"trigger":{"clauses":[{"facts":["large"],"dtypes":["int16","int32","int64","int8","uint8"]}],"needs":["an integer dtype","a large value in x"],"any_of":["layout","call form","higher rank","larger size"],"dtypes":["int32","int64"],"alternatives":[]},"detail":"negated","title":"fmax: -9223372036854775808 instead of 9223372036854775807, with an integer dtype, a large value in x","call":"x = paddle.to_tensor(np.array([9223372036854775807], \"int64\"))\ny = paddle.to_tensor(np.array([1], \"int64\"))\nout = paddle.fmax(x, y)","intended":"An example. (https://example.com/design)","kernels":["fmax"]}');
INSERT INTO "evidence" VALUES(4,'{"signature":"7b0605eeb43d05acf03683db88f52573","kind":"dtype","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"vander","args":{"x":{"dtype":"int32","shape":[1],"data":"AQAAAA==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0},"subject":{"status":"returned","outputs":[{"dtype":"int32","shape":[1,1],"data":"AQAAAA=="}]},"reference":{"status":"returned","outputs":[{"dtype":"int64","shape":[1,1],"data":"AQAAAAAAAAA="}]},"verdicts":[{"kind":"dtype"}]},"verdict":{"kind":"dtype"}},"facts":[],"trigger":{"clauses":[{"facts":[],"dtypes":["bool","int16","int32","int8","uint8"]}],"needs":["a dtype other than float or int64 or complex"],"any_of":["layout","call form","larger size","values","increasing"],"dtypes":["bool","int16","int32","int8","uint8"],"alternatives":[]},"detail":"","title":"vander: int32 stays int32 instead of int64","call":"x = paddle.to_tensor(np.array([1], \"int32\"))\nout = paddle.vander(x)","intended":"","kernels":["empty"]}');
INSERT INTO "evidence" VALUES(5,'{"signature":"c06524f1f96f7658e15052a1779dce58","kind":"rejects","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"cumprod","args":{"x":{"dtype":"float32","shape":[],"data":"AACAPw==","layout":"contiguous","role":"data"},"dim":-1},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0},"subject":{"status":"raised","error":"ValueError: (InvalidArgument) The input dim of CumprodOp should be larger than the opposite rank of input x which is 0.But received dim=-1\n  [Hint: Expected cumprod_dim >= -dim.size(), but received cumprod_dim:-1 < -dim.size():0.] (at /paddle/paddle/phi/kernels/funcs/cumprod.h:25)\n"},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[],"data":"AACAPw=="}]},"verdicts":[{"kind":"rejects"}]},"verdict":{"kind":"rejects"}},"facts":["0-d","dim","dim<0"],"trigger":{"clauses":[{"facts":["0-d","dim","dim<0"],"dtypes":["complex128","complex64","float32","float64","int32","int64"]}],"needs":["0-d x","negative dim"],"any_of":["dtype","call form","values"],"dtypes":["complex128","complex64","float32","float64","int32","int64"],"alternatives":[]},"detail":"ValueError: (InvalidArgument) The input dim of CumprodOp should be larger than the opposite rank of input x which is #But received dim=#","title":"cumprod: raises ValueError: The input dim of CumprodOp should be larger than the opposite rank of ..., with 0-d x, negative dim","call":"x = paddle.to_tensor(np.array(1.0, \"float32\"))\nout = paddle.cumprod(x, dim=-1)","intended":"","kernels":["cumprod"]}');
INSERT INTO "evidence" VALUES(6,'{"signature":"f6554a599ea68c54f5bd6d0f1fe63911","kind":"crash","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"nn.functional.prelu","args":{"x":{"dtype":"float32","shape":[1],"data":"AACAPw==","layout":"contiguous","role":"data"},"weight":{"dtype":"float32","shape":[1],"data":"AACAPw==","layout":"contiguous","role":"data"}},"form":"function","grad":true,"broken":null,"repeat":1,"alias":"","frozen":["x"],"order":1,"seed":0},"subject":{"status":"crashed","error":"SIGSEGV","stack":["phi::PReluGradKernel","paddle::experimental::prelu_grad","PreluGradNode::operator","egr::RunBackward","egr::Grad"]},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[1],"data":"AACAPw=="}],"gradients":[{"dtype":"float32","shape":[1],"data":"AAAAAA=="}]},"verdicts":[{"kind":"crash"}]},"verdict":{"kind":"crash"}},"facts":["frozen","grad"],"trigger":{"clauses":[{"facts":["frozen","grad"],"dtypes":["float32","float64"]}],"needs":["the backward pass","no gradient for x"],"any_of":["dtype","layout","values"],"dtypes":["float32","float64"],"alternatives":[]},"detail":"SIGSEGV in phi::PReluGradKernel","title":"nn.functional.prelu: SIGSEGV, with the backward pass, no gradient for x","call":"x = paddle.to_tensor(np.array([1.0], \"float32\"))\nweight = paddle.to_tensor(np.array([1.0], \"float32\"))\nweight.stop_gradient = False\nout = paddle.nn.functional.prelu(x, weight)","intended":"","kernels":["prelu"]}');
INSERT INTO "evidence" VALUES(7,'{"signature":"5b3f805df00b9e159cf9c4f790136a06","kind":"gradient","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"cumprod","args":{"x":{"dtype":"complex64","shape":[2],"data":"AACAPwAAAAAAAAAAAACAPw==","layout":"contiguous","role":"data"},"dtype":"float32"},"form":"function","grad":true,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0},"subject":{"status":"returned","outputs":[{"dtype":"float32","shape":[2],"data":"AACAPwAAAAA="}],"gradients":[{"dtype":"complex64","shape":[2],"data":"AAAAQAAAAAAAAKBAAAAAAA=="}]},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[2],"data":"AACAPwAAAAA="}],"gradients":[{"dtype":"complex64","shape":[2],"data":"AAAAQAAAAAAAAACAAAAAAA=="}]},"verdicts":[{"kind":"gradient","side":"reference","expected":{"dtype":"complex64","shape":[2],"data":"AAAAQAAAAAAAAKBAAAAAAA=="},"tolerance":{"dtype":"float64","shape":[2],"data":"AAAAAAAA8H8AAAAAAAAEQA=="},"basis":"slope"}]},"verdict":{"kind":"gradient","side":"reference","expected":{"dtype":"complex64","shape":[2],"data":"AAAAQAAAAAAAAKBAAAAAAA=="},"tolerance":{"dtype":"float64","shape":[2],"data":"AAAAAAAA8H8AAAAAAAAEQA=="},"basis":"slope"}},"facts":["dtype","grad","several"],"trigger":{"clauses":[{"facts":["dtype","grad","several"],"dtypes":["bfloat16","bool","complex128","complex64","float16","float32","float64","int16","int32","int64","int8","uint8"]}],"needs":["a complex dtype","several elements in x","dtype given","the backward pass"],"any_of":["call form","axis","larger size","values"],"dtypes":["complex128","complex64"],"alternatives":[]},"detail":"zero","title":"cumprod: torch gradient -0+0j instead of 5+0j, with a complex dtype, several elements in x, dtype given","call":"x = paddle.to_tensor(np.array([complex(1.0, 0.0), complex(0.0, 1.0)], \"complex64\"))\nx.stop_gradient = False\nout = paddle.cumprod(x, dtype=''float32'')","intended":"","kernels":[]}');
INSERT INTO "evidence" VALUES(8,'{"signature":"b0892f5ad2c3f7966c3e276603a7cca8","kind":"dtype","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"cumprod","args":{"x":{"dtype":"int32","shape":[1],"data":"AQAAAA==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0},"subject":{"status":"returned","outputs":[{"dtype":"int32","shape":[1],"data":"AQAAAA=="}]},"reference":{"status":"returned","outputs":[{"dtype":"int64","shape":[1],"data":"AQAAAAAAAAA="}]},"verdicts":[{"kind":"dtype"}]},"verdict":{"kind":"dtype"}},"facts":[],"trigger":{"clauses":[{"facts":[],"dtypes":["int32"]}],"needs":["int32"],"any_of":["layout","axis","larger size","values"],"dtypes":["int32"],"alternatives":[]},"detail":"","title":"cumprod: int32 stays int32 instead of int64","call":"x = paddle.to_tensor(np.array([1], \"int32\"))\nout = paddle.cumprod(x)","intended":"","kernels":["cumprod"]}');
INSERT INTO "evidence" VALUES(9,'{"signature":"58ca5f01fe6953bba10ca1fde663f360","kind":"value","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"isclose","args":{"x":{"dtype":"float32","shape":[1],"data":"AACAPw==","layout":"contiguous","role":"data"},"y":{"dtype":"float32","shape":[1],"data":"AACAfw==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0},"subject":{"status":"returned","outputs":[{"dtype":"bool","shape":[1],"data":"AQ=="}]},"reference":{"status":"returned","outputs":[{"dtype":"bool","shape":[1],"data":"AA=="}]},"verdicts":[{"kind":"value","expected":{"dtype":"bool","shape":[1],"data":"AA=="},"tolerance":{"dtype":"float64","shape":[1],"data":"AAAAAAAAAAA="},"basis":"float64"}]},"verdict":{"kind":"value","expected":{"dtype":"bool","shape":[1],"data":"AA=="},"tolerance":{"dtype":"float64","shape":[1],"data":"AAAAAAAAAAA="},"basis":"float64"}},"facts":["inf","large"],"trigger":{"clauses":[{"facts":["inf","large"],"dtypes":["float32","float64"]},{"facts":["inf","large","negative"],"dtypes":["float32","float64"]}],"needs":["a float dtype","an infinity in y"],"any_of":["layout","call form","higher rank","larger size","equal_nan"],"dtypes":["float32","float64"],"alternatives":[]},"detail":"","title":"isclose: True instead of False, with a float dtype, an infinity in y","call":"x = paddle.to_tensor(np.array([1.0], \"float32\"))\ny = paddle.to_tensor(np.array([np.inf], \"float32\"))\nout = paddle.isclose(x, y)","intended":"","kernels":["isclose"]}');
INSERT INTO "evidence" VALUES(10,'{"signature":"93a23b3a7b785cbbe64b7a8343063c5c","kind":"value","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"isclose","args":{"x":{"dtype":"complex64","shape":[1],"data":"AACAPwAAAAA=","layout":"contiguous","role":"data"},"y":{"dtype":"complex64","shape":[1],"data":"mXYWf+axYX8=","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0},"subject":{"status":"returned","outputs":[{"dtype":"bool","shape":[1],"data":"AQ=="}]},"reference":{"status":"returned","outputs":[{"dtype":"bool","shape":[1],"data":"AA=="}]},"verdicts":[{"kind":"value","expected":{"dtype":"bool","shape":[1],"data":"AA=="},"tolerance":{"dtype":"float64","shape":[1],"data":"AAAAAAAAAAA="},"basis":"float64"}]},"verdict":{"kind":"value","expected":{"dtype":"bool","shape":[1],"data":"AA=="},"tolerance":{"dtype":"float64","shape":[1],"data":"AAAAAAAAAAA="},"basis":"float64"}},"facts":["large"],"trigger":{"clauses":[{"facts":["large"],"dtypes":["complex128","complex64"]}],"needs":["complex64","a large value in y"],"any_of":["layout","call form","higher rank","larger size","equal_nan"],"dtypes":["complex64"],"alternatives":[]},"detail":"","title":"isclose: True instead of False, with complex64, a large value in y","call":"x = paddle.to_tensor(np.array([complex(1.0, 0.0)], \"complex64\"))\ny = paddle.to_tensor(np.array([complex(2e+38, 3e+38)], \"complex64\"))\nout = paddle.isclose(x, y)","intended":"","kernels":["isclose"]}');
INSERT INTO "evidence" VALUES(11,'{"signature":"c178417f1a72d2801a2c3f51ae7059a5","kind":"value","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"isclose","args":{"x":{"dtype":"float32","shape":[1],"data":"HquCAA==","layout":"contiguous","role":"data"},"y":{"dtype":"float32","shape":[1],"data":"j1VBAA==","layout":"contiguous","role":"data"},"atol":0.0},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0},"subject":{"status":"returned","outputs":[{"dtype":"bool","shape":[1],"data":"AQ=="}]},"reference":{"status":"returned","outputs":[{"dtype":"bool","shape":[1],"data":"AA=="}]},"verdicts":[{"kind":"value","expected":{"dtype":"bool","shape":[1],"data":"AA=="},"tolerance":{"dtype":"float64","shape":[1],"data":"AAAAAAAAAAA="},"basis":"float64"}]},"verdict":{"kind":"value","expected":{"dtype":"bool","shape":[1],"data":"AA=="},"tolerance":{"dtype":"float64","shape":[1],"data":"AAAAAAAAAAA="},"basis":"float64"}},"facts":["atol","fraction","tiny"],"trigger":{"clauses":[{"facts":["atol","fraction","tiny"],"dtypes":["bfloat16","complex128","complex64","float16","float32","float64"]}],"needs":["a tiny value in x","atol given"],"any_of":["dtype","layout","call form","higher rank","larger size","equal_nan"],"dtypes":["complex128","complex64","float32","float64"],"alternatives":[]},"detail":"","title":"isclose: True instead of False, with a tiny value in x, atol given","call":"x = paddle.to_tensor(np.array([1.2e-38], \"float32\"))\ny = paddle.to_tensor(np.array([6e-39], \"float32\"))\nout = paddle.isclose(x, y, atol=0.0)","intended":"","kernels":["isclose"]}');
INSERT INTO "evidence" VALUES(12,'{"signature":"dd3aaf38fd963a73ddfb9a34c68e9785","kind":"rejects","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"nn.functional.prelu","args":{"x":{"dtype":"float32","shape":[0,0],"data":"","layout":"contiguous","role":"data"},"weight":{"dtype":"float32","shape":[0],"data":"","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0},"subject":{"status":"raised","error":"ValueError: (InvalidArgument) For mode ''all'', size of weight Alpha must be one. But received alpha''s size: 0.\n  [Hint: Expected common::product(alpha.dims()) == 1, but received common::product(alpha.dims()):0 != 1:1.] (at /paddle/paddle/phi/infermeta/binary.cc:3488)\n"},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[0,0],"data":""}]},"verdicts":[{"kind":"rejects"}]},"verdict":{"kind":"rejects"}},"facts":["empty","rank>=2","several"],"trigger":{"clauses":[{"facts":["empty"],"dtypes":["float32","float64"]}],"needs":["empty x","x of rank 2 or more"],"any_of":["dtype","data_format"],"dtypes":["float32","float64"],"alternatives":[]},"detail":"ValueError: (InvalidArgument) For mode ''all'', size of weight Alpha must be one. But received alpha''s size: #.","title":"nn.functional.prelu: raises ValueError: For mode ''all'', size of weight Alpha must be one. But received alpha''s size: 0, with empty x, x of rank 2 or more","call":"x = paddle.to_tensor(np.zeros([0, 0], \"float32\"))\nweight = paddle.to_tensor(np.zeros([0], \"float32\"))\nout = paddle.nn.functional.prelu(x, weight)","intended":"","kernels":["prelu"]}');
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
	last_seen DATETIME NOT NULL, rank INTEGER DEFAULT '9' NOT NULL, cause TEXT DEFAULT '' NOT NULL, group_id INTEGER DEFAULT '0' NOT NULL, 
	CONSTRAINT pk_findings PRIMARY KEY (id), 
	CONSTRAINT fk_findings_duplicate_of FOREIGN KEY(duplicate_of) REFERENCES findings (id), 
	CONSTRAINT fk_findings_first_campaign_id FOREIGN KEY(first_campaign_id) REFERENCES campaigns (id), 
	CONSTRAINT uq_findings_signature UNIQUE (signature)
);
INSERT INTO "findings" VALUES(1,'8d8c41570b019d114d14757401b6aab0','isclose','rejects','paddle:cpu','torch:cpu','isclose: raises RuntimeError: The value at dim 0 of Input(Input) is not equal to the Input(Other): 2 != 1, with shapes that differ','x = paddle.to_tensor(np.array([1.0, 2.0], "float32"))
y = paddle.to_tensor(np.array([1.0], "float32"))
out = paddle.isclose(x, y)',3,' complex128 complex64 float32 float64 ','isclose: raises runtimeerror: the value at dim 0 of input(input) is not equal to the input(other): 2 != 1, with shapes that differ
x = paddle.to_tensor(np.array([1.0, 2.0], "float32"))
y = paddle.to_tensor(np.array([1.0], "float32"))
out = paddle.isclose(x, y)','reported','https://example.com/issues/1',NULL,1414,1,'2026-12-25 20:54:17.099147','2026-12-25 20:54:25.752677',9,'the check at binary.cc:60, with shapes that differ',1);
INSERT INTO "findings" VALUES(2,'7df621139ef3848da9504b80907757b2','fmax','dtype','paddle:cpu','torch:cpu','fmax: float16 gives float32 instead of float16, with 0-d y, y of another dtype','x = paddle.to_tensor(np.array([1.0], "float16"))
y = paddle.to_tensor(np.array(1.0, "float32"))
out = paddle.fmax(x, y)',2,' bfloat16 float16 ','fmax: float16 gives float32 instead of float16, with 0-d y, y of another dtype
x = paddle.to_tensor(np.array([1.0], "float16"))
y = paddle.to_tensor(np.array(1.0, "float32"))
out = paddle.fmax(x, y)','new',NULL,NULL,6,1,'2026-12-25 20:54:17.138621','2026-12-25 20:54:29.069734',6,'promotion with a 0-d tensor',2);
INSERT INTO "findings" VALUES(3,'c17c78a4338fb0d992e0f030ead194fa','fmax','value','paddle:cpu','torch:cpu','fmax: -9223372036854775808 instead of 9223372036854775807, with an integer dtype, a large value in x','x = paddle.to_tensor(np.array([9223372036854775807], "int64"))
y = paddle.to_tensor(np.array([1], "int64"))
out = paddle.fmax(x, y)',2,' int32 int64 ','fmax: -9223372036854775808 instead of 9223372036854775807, with an integer dtype, a large value in x
x = paddle.to_tensor(np.array([9223372036854775807], "int64"))
y = paddle.to_tensor(np.array([1], "int64"))
out = paddle.fmax(x, y)','intended',NULL,NULL,118,1,'2026-12-25 20:54:17.343174','2026-12-25 20:54:29.069754',7,'fmax/min, with a large value',3);
INSERT INTO "findings" VALUES(4,'7b0605eeb43d05acf03683db88f52573','vander','dtype','paddle:cpu','torch:cpu','vander: int32 stays int32 instead of int64','x = paddle.to_tensor(np.array([1], "int32"))
out = paddle.vander(x)',1,' bool int16 int32 int8 uint8 ','vander: int32 stays int32 instead of int64
x = paddle.to_tensor(np.array([1], "int32"))
out = paddle.vander(x)','new',NULL,NULL,744,1,'2026-12-25 20:54:17.746933','2026-12-25 20:54:28.284884',6,'integer input keeps its dtype instead of widening',4);
INSERT INTO "findings" VALUES(5,'c06524f1f96f7658e15052a1779dce58','cumprod','rejects','paddle:cpu','torch:cpu','cumprod: raises ValueError: The input dim of CumprodOp should be larger than the opposite rank of ..., with 0-d x, negative dim','x = paddle.to_tensor(np.array(1.0, "float32"))
out = paddle.cumprod(x, dim=-1)',1,' complex128 complex64 float32 float64 int32 int64 ','cumprod: raises valueerror: the input dim of cumprodop should be larger than the opposite rank of ..., with 0-d x, negative dim
x = paddle.to_tensor(np.array(1.0, "float32"))
out = paddle.cumprod(x, dim=-1)','new',NULL,NULL,105,1,'2026-12-25 20:54:18.189803','2026-12-25 20:54:35.435845',9,'the check at cumprod.h:25, with 0-d input',5);
INSERT INTO "findings" VALUES(6,'f6554a599ea68c54f5bd6d0f1fe63911','nn.functional.prelu','crash','paddle:cpu','torch:cpu','nn.functional.prelu: SIGSEGV, with the backward pass, no gradient for x','x = paddle.to_tensor(np.array([1.0], "float32"))
weight = paddle.to_tensor(np.array([1.0], "float32"))
weight.stop_gradient = False
out = paddle.nn.functional.prelu(x, weight)',2,' float32 float64 ','nn.functional.prelu: sigsegv, with the backward pass, no gradient for x
x = paddle.to_tensor(np.array([1.0], "float32"))
weight = paddle.to_tensor(np.array([1.0], "float32"))
weight.stop_gradient = false
out = paddle.nn.functional.prelu(x, weight)','new',NULL,NULL,8,1,'2026-12-25 20:54:18.299932','2026-12-25 20:54:30.250156',1,'SIGSEGV in phi::PReluGradKernel',6);
INSERT INTO "findings" VALUES(7,'5b3f805df00b9e159cf9c4f790136a06','cumprod','gradient','paddle:cpu','torch:cpu','cumprod: torch gradient -0+0j instead of 5+0j, with a complex dtype, several elements in x, dtype given','x = paddle.to_tensor(np.array([complex(1.0, 0.0), complex(0.0, 1.0)], "complex64"))
x.stop_gradient = False
out = paddle.cumprod(x, dtype=''float32'')',2,' complex128 complex64 ','cumprod: torch gradient -0+0j instead of 5+0j, with a complex dtype, several elements in x, dtype given
x = paddle.to_tensor(np.array([complex(1.0, 0.0), complex(0.0, 1.0)], "complex64"))
x.stop_gradient = false
out = paddle.cumprod(x, dtype=''float32'')','new',NULL,NULL,37,1,'2026-12-25 20:54:18.944341','2026-12-25 20:54:35.435813',3,'cumprod, with dtype',7);
INSERT INTO "findings" VALUES(8,'b0892f5ad2c3f7966c3e276603a7cca8','cumprod','dtype','paddle:cpu','torch:cpu','cumprod: int32 stays int32 instead of int64','x = paddle.to_tensor(np.array([1], "int32"))
out = paddle.cumprod(x)',1,' int32 ','cumprod: int32 stays int32 instead of int64
x = paddle.to_tensor(np.array([1], "int32"))
out = paddle.cumprod(x)','new',NULL,NULL,244,1,'2026-12-25 20:54:19.001563','2026-12-25 20:54:48.136246',6,'integer input keeps its dtype instead of widening',4);
INSERT INTO "findings" VALUES(9,'58ca5f01fe6953bba10ca1fde663f360','isclose','value','paddle:cpu','torch:cpu','isclose: True instead of False, with a float dtype, an infinity in y','x = paddle.to_tensor(np.array([1.0], "float32"))
y = paddle.to_tensor(np.array([np.inf], "float32"))
out = paddle.isclose(x, y)',2,' float32 float64 ','isclose: true instead of false, with a float dtype, an infinity in y
x = paddle.to_tensor(np.array([1.0], "float32"))
y = paddle.to_tensor(np.array([np.inf], "float32"))
out = paddle.isclose(x, y)','new',NULL,NULL,28,1,'2026-12-25 20:54:19.348697','2026-12-25 20:54:25.752653',8,'isclose, with NaN or an infinity',9);
INSERT INTO "findings" VALUES(10,'93a23b3a7b785cbbe64b7a8343063c5c','isclose','value','paddle:cpu','torch:cpu','isclose: True instead of False, with complex64, a large value in y','x = paddle.to_tensor(np.array([complex(1.0, 0.0)], "complex64"))
y = paddle.to_tensor(np.array([complex(2e+38, 3e+38)], "complex64"))
out = paddle.isclose(x, y)',2,' complex64 ','isclose: true instead of false, with complex64, a large value in y
x = paddle.to_tensor(np.array([complex(1.0, 0.0)], "complex64"))
y = paddle.to_tensor(np.array([complex(2e+38, 3e+38)], "complex64"))
out = paddle.isclose(x, y)','new',NULL,NULL,2,1,'2026-12-25 20:54:19.853709','2026-12-25 20:54:25.752687',7,'isclose, with a large value',10);
INSERT INTO "findings" VALUES(11,'c178417f1a72d2801a2c3f51ae7059a5','isclose','value','paddle:cpu','torch:cpu','isclose: True instead of False, with a tiny value in x, atol given','x = paddle.to_tensor(np.array([1.2e-38], "float32"))
y = paddle.to_tensor(np.array([6e-39], "float32"))
out = paddle.isclose(x, y, atol=0.0)',2,' complex128 complex64 float32 float64 ','isclose: true instead of false, with a tiny value in x, atol given
x = paddle.to_tensor(np.array([1.2e-38], "float32"))
y = paddle.to_tensor(np.array([6e-39], "float32"))
out = paddle.isclose(x, y, atol=0.0)','new',NULL,NULL,17,1,'2026-12-25 20:54:21.972483','2026-12-25 20:54:25.752696',7,'isclose, with atol, a tiny value',11);
INSERT INTO "findings" VALUES(12,'dd3aaf38fd963a73ddfb9a34c68e9785','nn.functional.prelu','rejects','paddle:cpu','torch:cpu','nn.functional.prelu: raises ValueError: For mode ''all'', size of weight Alpha must be one. But received alpha''s size: 0, with empty x, x of rank 2 or more','x = paddle.to_tensor(np.zeros([0, 0], "float32"))
weight = paddle.to_tensor(np.zeros([0], "float32"))
out = paddle.nn.functional.prelu(x, weight)',0,' float32 float64 ','nn.functional.prelu: raises valueerror: for mode ''all'', size of weight alpha must be one. but received alpha''s size: 0, with empty x, x of rank 2 or more
x = paddle.to_tensor(np.zeros([0, 0], "float32"))
weight = paddle.to_tensor(np.zeros([0], "float32"))
out = paddle.nn.functional.prelu(x, weight)','new',NULL,NULL,255,1,'2026-12-25 20:54:22.915381','2026-12-25 20:54:30.250136',5,'the check at binary.cc:3488, with empty input',12);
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
INSERT INTO "opfuzz_version" VALUES('0003');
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
INSERT INTO "pairs" VALUES(1,0,'paddle:cpu','torch:cpu','local.2f2cc7b7ccc24d21ab9fb3469337b929','2026-12-25 20:54:16.561095',1,2,'{}',NULL,0);
INSERT INTO "pairs" VALUES(2,0,'paddle:cpu','torch:cpu','local.b7b4aefa94f045938e42a0bd16ee5858','2026-12-25 20:54:47.927005',1,2,'{}',NULL,0);
CREATE TABLE replays (
	finding_id INTEGER NOT NULL, 
	build_id INTEGER NOT NULL, 
	stands BOOLEAN NOT NULL, 
	at DATETIME NOT NULL, 
	CONSTRAINT pk_replays PRIMARY KEY (finding_id, build_id), 
	CONSTRAINT fk_replays_build_id FOREIGN KEY(build_id) REFERENCES builds (id), 
	CONSTRAINT fk_replays_finding_id FOREIGN KEY(finding_id) REFERENCES findings (id)
);
INSERT INTO "replays" VALUES(1,1,1,'2026-12-25 20:54:41.514721');
INSERT INTO "replays" VALUES(2,1,1,'2026-12-25 20:54:41.558291');
INSERT INTO "replays" VALUES(4,1,1,'2026-12-25 20:54:41.622568');
INSERT INTO "replays" VALUES(5,1,1,'2026-12-25 20:54:41.662828');
INSERT INTO "replays" VALUES(6,1,1,'2026-12-25 20:54:41.714436');
INSERT INTO "replays" VALUES(7,2,1,'2026-12-25 20:54:41.777385');
INSERT INTO "replays" VALUES(8,1,1,'2026-12-25 20:54:41.824691');
INSERT INTO "replays" VALUES(9,1,1,'2026-12-25 20:54:41.870553');
INSERT INTO "replays" VALUES(10,1,1,'2026-12-25 20:54:41.922807');
INSERT INTO "replays" VALUES(11,1,1,'2026-12-25 20:54:41.968658');
INSERT INTO "replays" VALUES(12,1,1,'2026-12-25 20:54:41.986777');
CREATE TABLE rules (
	number INTEGER NOT NULL, 
	json TEXT NOT NULL, 
	CONSTRAINT pk_rules PRIMARY KEY (number)
);
INSERT INTO "rules" VALUES(0,'{"ops":["fmax"],"kind":"value","reason":"An example.","source":"https://example.com/design","facts":["large"],"dtypes":["int64"]}');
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
	refused JSON NOT NULL, valid BIGINT DEFAULT '0' NOT NULL, valid_compared BIGINT DEFAULT '0' NOT NULL, reference_returned JSON DEFAULT '{}' NOT NULL, reference_refused JSON DEFAULT '{}' NOT NULL, 
	CONSTRAINT pk_shares PRIMARY KEY (campaign_id, pair, op), 
	CONSTRAINT fk_shares_campaign_id FOREIGN KEY(campaign_id) REFERENCES campaigns (id)
);
INSERT INTO "shares" VALUES(1,0,'isclose',0,0,0,4,1.05646677669998334536e+00,4000,1571,3,0,0,'{"complex64": 324, "complex64+uint8": 9, "complex64+float32": 3, "complex128": 390, "complex128[]+bfloat16[]": 1, "complex128+uint8": 4, "complex128+bfloat16": 5, "float32": 283, "complex128[]+float64[]": 1, "complex64+float64": 6, "float64": 330, "complex128[]+float16[]": 1, "complex128[]+uint8[]": 2, "complex64[]+float16[]": 2, "complex128+float64": 8, "complex128+int16": 8, "complex64+int16": 6, "complex128+float32": 3, "complex128+float16": 5, "complex64+bfloat16": 8, "complex64+float16": 8, "complex64[]+float32[]": 2, "complex64[]+int16[]": 1, "complex64[]+uint8[]": 2, "complex128[]+int16[]": 3, "complex64[]+float64[]": 1}','{"int32": 17, "int32+float32": 1, "int32+int16": 1, "int32+complex64": 1, "float16": 19, "int16": 17, "int16[]+int32[]": 2, "int16+int8": 1, "int8": 16, "complex128[]+bool[]": 2, "float32+float16": 5, "float32+int16": 4, "float32+int8": 8, "float16+bfloat16": 1, "complex64+bool": 2, "int32+int64": 1, "int32+uint8": 1, "bool": 8, "bool+int8": 1, "float32[]+float16[]": 2, "uint8": 35, "uint8[]+float32[]": 1, "complex128[]+int8[]": 1, "complex128[]+complex64[]": 1, "complex128+complex64": 5, "int64": 11, "int64[]+bool": 2, "int64[]+int16": 1, "int8[]+complex128": 1, "int8[]+complex64": 1, "bfloat16": 10, "int64+complex128": 1, "uint8+int32": 1, "uint8+int8": 1, "uint8+complex128": 1, "uint8+bool": 1, "uint8+float64": 1, "float64+float32": 2, "float64+complex64": 3, "float64+int8": 3, "float32+bfloat16": 1, "uint8+complex64": 1, "uint8+int64": 1, "float64[]+complex128[]": 1, "uint8[]+complex128[]": 1, "uint8+float32": 1, "float64+int16": 2, "float64+bool": 4, "float32[]+bfloat16[]": 1, "float64[]+bool[]": 1, "float64[]+bfloat16[]": 1, "float64+float16": 2, "complex64[]+int32[]": 1, "complex128+int8": 3, "complex128+int32": 5, "float64+uint8": 4, "complex128[]+complex64": 1, "complex64+complex128": 3, "float32+bool": 5, "float64+int32": 2, "float64+int64": 3, "float32+complex64": 2, "float32+int32": 3, "complex64+int8": 6, "complex64[]+complex128[]": 1, "float32[]+int8[]": 1, "complex64+int32": 2, "float32+complex128": 3, "complex128[]+int32[]": 2, "float32[]+bool[]": 2, "float32[]+complex64[]": 1, "complex128+bool": 4, "complex64+int64": 2, "float32+uint8": 4, "float64[]+int64[]": 2, "float64+complex128": 1, "float64[]+float32[]": 1, "float32[]+int64[]": 1, "float32+int64": 2, "complex128+int8[]": 1}',3051,1571,'{"int32": 30, "float16": 32, "complex64": 565, "int16": 31, "complex128": 586, "int8": 18, "float32": 553, "bool": 9, "uint8": 56, "float64": 617, "int64": 18, "bfloat16": 18}','{"int32+float32": 1, "int32+int16": 1, "int32+complex64": 1, "int16[]+int32[]": 2, "int16+int8": 1, "complex128+uint8": 3, "complex128[]+bool[]": 2, "float32+float16": 8, "float32+int16": 10, "float32+int8": 14, "float16+bfloat16": 1, "complex64+bool": 5, "int32+int64": 1, "int32+uint8": 1, "bool+int8": 1, "float32[]+float16[]": 2, "uint8[]+float32[]": 1, "complex128[]+int8[]": 1, "complex128[]+complex64[]": 1, "float64+uint8[]": 1, "complex128+complex64": 6, "float32+float64": 3, "int64[]+bool": 2, "int64[]+int16": 1, "int8[]+complex128": 1, "int8[]+complex64": 1, "float32+bfloat16": 4, "int64+complex128": 1, "float32+int32": 6, "uint8+int32": 1, "uint8+int8": 1, "uint8+complex128": 1, "complex64+int16": 3, "complex64+float64": 6, "uint8+bool": 1, "uint8+float64": 1, "float64+float32": 5, "float64+complex64": 5, "float64+int8": 6, "float64+uint8": 7, "float32+bfloat16[]": 2, "float32+int64[]": 2, "uint8+complex64": 1, "uint8+int64": 1, "float64[]+complex128[]": 1, "uint8[]+complex128[]": 1, "uint8+float32": 1, "float64+int16": 5, "float64+bool": 9, "complex128+int16": 4, "complex128[]+int32": 1, "complex64[]+int8": 1, "float32[]+int16": 1, "float32[]+float64": 1, "float32[]+int8": 1, "float32[]+bfloat16[]": 1, "float64[]+bool[]": 1, "complex64+int64": 6, "float64[]+bfloat16[]": 1, "complex128[]+float16[]": 1, "complex128[]+uint8[]": 2, "float64+int64": 6, "float64+float16": 6, "complex64[]+int32[]": 1, "complex64[]+float16[]": 2, "float32+int64": 5, "complex128+int8": 6, "float32+bool": 8, "complex128+float16": 9, "complex128+bfloat16": 3, "complex128+float64": 6, "complex128+int32": 6, "complex64+uint8": 8, "complex128[]+complex64": 1, "complex64[]+int64": 1, "complex64[]+float16": 1, "float64[]+int16": 2, "float64[]+bool": 1, "complex64+complex128": 5, "float64+int32": 5, "complex64+int32": 8, "complex64+float16": 4, "complex128+bool": 9, "complex64+bfloat16": 8, "float32+complex64": 2, "complex64+int8": 8, "complex64[]+complex128[]": 1, "float32[]+int8[]": 1, "complex64[]+uint8": 2, "float32[]+bool": 1, "complex128+int64": 6, "float32+complex128": 5, "complex64+float32": 1, "complex128+float32": 4, "complex128[]+int32[]": 2, "complex64[]+float32[]": 1, "complex64[]+int16[]": 1, "float32[]+bool[]": 2, "float32[]+complex64[]": 1, "complex64[]+uint8[]": 1, "float32+uint8": 8, "float64+bfloat16": 3, "float64+int8[]": 1, "float32+uint8[]": 1, "float64[]+int64[]": 2, "float64+complex128": 3, "float64+int32[]": 1, "float64+bool[]": 1, "complex128+bool[]": 1, "complex64+float64[]": 1, "complex64+bool[]": 2, "float64[]+float32[]": 1, "complex128[]+int16[]": 2, "complex128[]+uint8": 1, "complex128[]+float64": 2, "complex128[]+float32": 1, "float32[]+int64[]": 1, "float32[]+int64": 1, "float64[]+int8": 1, "float64[]+bfloat16": 1, "complex128+float32[]": 1, "float32[]+uint8": 1, "complex128[]+bool": 1, "complex128[]+int64": 1, "complex64+float16[]": 1, "float64+complex64[]": 1, "complex128+int8[]": 1, "float32+complex64[]": 1}');
INSERT INTO "shares" VALUES(1,0,'fmax',1,0,0,4,1.56922567300023274583e+00,4000,3196,27,0,0,'{"float32": 613, "float16+bfloat16[]": 1, "float64": 548, "float64+float16": 11, "int32": 589, "float16+float32": 1, "int64": 597, "float32[]+float64[]": 3, "float32+float64": 9, "float64+bfloat16": 6, "float64[]+bfloat16[]": 1, "float64+float32": 9, "float32+bfloat16": 7, "float32+float64[]": 1, "float32+float16[]": 3, "float32+bfloat16[]": 2, "float32+float16": 9, "float32[]+float64": 2, "float64[]+float32": 1, "float64+bfloat16[]": 1, "float64+float32[]": 2}','{"int16": 10, "int16+float64": 1, "int16+bfloat16": 1, "int8": 16, "int8+int16": 1, "int8+bool": 1, "uint8": 21, "uint8+float32": 1, "bool": 12, "float16": 10, "uint8+float16": 1, "float32+int32": 5, "float32+complex128": 7, "bfloat16": 8, "uint8[]+bfloat16": 1, "uint8[]+float64": 1, "complex64": 8, "complex128": 12, "float64+uint8": 5, "int16+int32": 1, "int16+int8": 1, "int32+uint8": 8, "float16+bool": 1, "bfloat16+uint8": 1, "bool[]+float64": 1, "bool[]+complex128": 1, "int32[]+bool": 2, "int32[]+uint8": 2, "int64[]+complex64": 2, "float64+complex64[]": 1, "int64[]+int32[]": 1, "int64[]+uint8[]": 1, "float32[]+int8[]": 1, "int32[]+float64[]": 1, "int32[]+float32[]": 1, "int32[]+int8[]": 1, "int64[]+int16[]": 1, "int64+bool": 4, "int64+float64": 6, "int64+float32": 4, "int32+bool": 6, "int32+int16": 5, "int32+bfloat16": 3, "float64+int64": 6, "int64+int16": 8, "float64+int32": 7, "float64+complex64": 8, "int64+int32[]": 1, "float32+int64[]": 1, "int64+complex64": 5, "int64+int8": 6, "int64+int32": 5, "int32+int64": 6, "int32+float64": 8, "float64[]+bool[]": 1, "float32+int16": 3, "float32+int64": 4, "int64+bfloat16": 8, "float64+complex128": 8, "float64+int8": 7, "float64+bool": 5, "float32+complex64": 5, "int32+int8": 3, "int64+int8[]": 2, "int32+float32[]": 3, "int64[]+bfloat16": 2, "float64+int16": 6, "int64+float16": 4, "int64+complex128": 6, "int64+uint8": 4, "int32+float16": 8, "float64[]+int8[]": 1, "int32+complex128[]": 1, "int64+int16[]": 3, "int64[]+bool[]": 1, "int64[]+float16[]": 1, "float32+complex64[]": 2, "int32+complex128": 4, "int32[]+float32": 2, "int32+complex64": 5, "float32[]+int64[]": 1, "float32[]+bool[]": 1, "int32[]+int16[]": 1, "float64[]+complex64[]": 1, "int32+float32": 2, "int32[]+float16": 1, "float32[]+uint8": 2, "float64[]+complex64": 1, "float32+bool": 2, "float32[]+int16": 3, "float32[]+complex64": 1, "int32[]+complex128": 1, "int64[]+float32": 1, "float32+uint8": 3, "float32+complex128[]": 1, "float32+int32[]": 2, "float64[]+int32": 1, "float64[]+int16": 1, "int32[]+int8": 1, "int32[]+int16": 1, "int64[]+float64": 1, "int64[]+float16": 1, "float32[]+int16[]": 1, "float64[]+int8": 1, "int32[]+bfloat16": 1, "int64+bfloat16[]": 1, "int32+int8[]": 1, "int32+float64[]": 1, "float32[]+complex128": 1, "float32[]+int8": 1, "float32+int8": 1, "float64[]+int64": 1, "float32[]+int32": 1, "float64+int8[]": 1, "int64[]+int32": 1, "int64[]+bool": 1, "int32+complex64[]": 1, "float32+bool[]": 1}',3196,3196,'{"int16": 17, "int16+float64": 1, "int16+bfloat16": 1, "int8": 10, "int8+int16": 1, "int8+bool": 1, "uint8": 27, "uint8+float16": 2, "uint8+float32": 2, "float32": 613, "bool": 10, "float16": 13, "float16+bfloat16[]": 1, "float64": 548, "uint8[]+int16": 1, "uint8[]+bfloat16": 1, "uint8[]+float64": 1, "float64+float16": 11, "float64+uint8": 7, "float64+int16": 9, "int16+float16": 1, "int16+int32": 1, "int16+int8": 1, "int16+int64": 1, "int32": 589, "int32+uint8": 9, "float16+bool": 1, "float16+float32": 1, "int64": 597, "float64+int16[]": 1, "float64+int8[]": 2, "float32+int16[]": 1, "bool+bfloat16": 1, "bool+float32": 1, "int64[]+int32[]": 1, "int64[]+float16[]": 3, "int64[]+uint8[]": 2, "float32[]+int8[]": 3, "float32[]+float64[]": 3, "int32[]+float64[]": 1, "int32[]+int64[]": 1, "int32[]+float32[]": 1, "int32[]+int8[]": 1, "int64[]+int8[]": 1, "int64[]+bfloat16[]": 1, "int64[]+int16[]": 1, "int64+bool": 5, "int64+float64": 10, "int32+bfloat16": 9, "int64+int16": 8, "int64+uint8": 9, "int64+float32": 6, "float32+int64": 8, "float32+float64": 9, "int32+float32": 8, "float32+uint8": 6, "float32+bool": 7, "int32+int16": 5, "float64+bfloat16": 6, "float64+int8": 15, "int64+int8": 7, "float64+int32": 12, "int64+int32[]": 2, "float32+int64[]": 1, "int64+bfloat16": 15, "int64+int32": 7, "int32+int64": 7, "int32+float64": 9, "float32[]+uint8[]": 1, "int64[]+bool[]": 2, "int64[]+float64[]": 1, "float64[]+bool[]": 3, "float64[]+bfloat16[]": 1, "int32+int8": 9, "float32+int16": 4, "int32+bool": 5, "int64+float16": 3, "float64+float32": 9, "float64+bool": 6, "int64+int8[]": 2, "int64+bfloat16[]": 3, "int32+float32[]": 4, "int32+float64[]": 2, "int64[]+int16": 2, "int64[]+bfloat16": 2, "int64[]+float16": 2, "float32[]+int32": 2, "int32[]+uint8": 2, "float32[]+int32[]": 1, "float64[]+int8[]": 1, "float32+bfloat16": 7, "int64+int16[]": 3, "float32+float64[]": 1, "int32[]+uint8[]": 1, "float32+float16[]": 3, "float32+bfloat16[]": 2, "int32[]+float32": 1, "float64+int64": 4, "int64+float32[]": 2, "int64+bool[]": 1, "float32+int8[]": 1, "float32[]+int64[]": 1, "float32[]+bool[]": 1, "int32[]+int16[]": 1, "int32[]+float16[]": 1, "int32+float16": 12, "float32+float16": 9, "int32[]+float16": 2, "float32[]+uint8": 2, "float64[]+int8": 2, "float32+int32": 4, "float32[]+int16": 4, "int32[]+float64": 2, "int32[]+bool": 1, "int32[]+int8": 2, "int32[]+int16": 2, "int64[]+float64": 1, "float32[]+int16[]": 2, "float32[]+float64": 2, "float64[]+int32": 1, "float64[]+int64": 2, "int32[]+bfloat16": 1, "int32+bfloat16[]": 1, "int32+bool[]": 1, "int32+int8[]": 1, "float32+int32[]": 3, "float64[]+float32": 1, "float32+int8": 2, "int64[]+int32": 2, "float64+bfloat16[]": 1, "float64+float32[]": 2, "int64[]+bool": 1, "int32[]+int64": 1, "int32+uint8[]": 1, "float32+bool[]": 1}','{"float32+complex128": 7, "complex64": 8, "complex128": 12, "bool[]+complex128": 1, "int64[]+complex64": 2, "float64+complex64[]": 1, "float64+complex64": 8, "int64+complex64": 5, "float64+complex128": 8, "float32+complex64": 5, "int64+complex128": 6, "int32+complex128[]": 1, "float32+complex64[]": 2, "int32+complex128": 4, "int32+complex64": 5, "float64[]+complex64[]": 1, "float64[]+complex64": 1, "float32[]+complex64": 1, "int32[]+complex128": 1, "float32+complex128[]": 1, "float32[]+complex128": 1, "int32+complex64[]": 1}');
INSERT INTO "shares" VALUES(1,0,'nn.functional.prelu',2,0,0,4,1.82135652749991550081e+00,4000,3509,563,0,0,'{"float32": 1314, "float64": 1338}','{"float16": 48, "bfloat16": 12, "complex64": 24, "int8": 24, "bool": 36, "int32": 12, "uint8": 24, "int16": 24, "int64": 12, "complex128": 12}',3772,3509,'{"float16": 48, "bfloat16": 12, "float32": 1317, "float64": 1341}','{"complex64": 24, "int8": 24, "bool": 36, "int32": 12, "uint8": 24, "int16": 24, "int64": 12, "complex128": 12}');
INSERT INTO "shares" VALUES(1,0,'vander',3,0,0,4,1.43731546549997801776e+00,4000,3216,0,0,0,'{"int32": 320, "uint8": 124, "complex128": 324, "complex64": 292, "int64": 352, "float16": 104, "float32": 328, "float64": 412, "bool": 128}','{"uint8": 178, "float16": 145, "int8": 17, "int16": 16, "bfloat16": 13, "bool": 110}',3216,3216,'{"int32": 320, "uint8": 380, "complex128": 324, "float16": 280, "int8": 16, "complex64": 292, "int64": 352, "int16": 12, "float32": 328, "float64": 412, "bfloat16": 12, "bool": 256}','{}');
INSERT INTO "shares" VALUES(1,0,'cumprod',4,0,0,4,4.21561333899995815954e+00,4000,3340,0,1,0,'{"float32": 188, "complex64": 131, "int64": 156, "int64>int32": 82, "float64>int32": 12, "complex64>int32": 26, "float32>int64": 54, "bool>int64": 10, "float16>float64": 12, "complex128>float64": 84, "int64>int64": 32, "uint8>int64": 12, "complex64>int64": 50, "float32>float64": 62, "float64>float64": 88, "bfloat16>float64": 20, "int32": 204, "float32>int32": 56, "float16>int32": 4, "int64>float64": 55, "int32>float64": 57, "int16>float64": 12, "float64": 164, "float32>float32": 96, "complex128>float32": 85, "int8>float32": 12, "complex128": 188, "int16>float32": 11, "int32>float32": 49, "float64>float32": 51, "bfloat16>float32": 12, "int64>float32": 59, "bfloat16>int64": 12, "int32>int32": 36, "complex128>int32": 39, "complex64>float32": 56, "int32>int64": 30, "float64>int64": 68, "complex64>float64": 44}','{"bfloat16": 12, "float16": 13, "int8": 9, "uint8": 11, "bool": 8, "int16": 34}',3488,3340,'{"float32": 188, "bfloat16": 24, "complex64": 132, "int64": 156, "float16": 32, "int8": 12, "uint8": 20, "bool": 12, "int64>int32": 84, "float64>int32": 29, "complex64>int32": 32, "float32>int64": 50, "bool>int64": 12, "float16>float64": 12, "complex128>float64": 88, "int64>int64": 32, "uint8>int64": 12, "complex64>int64": 55, "float32>float64": 64, "float64>float64": 88, "bfloat16>float64": 20, "int32": 204, "float32>int32": 42, "float16>int32": 1, "int64>float64": 60, "int32>float64": 60, "int16>float64": 12, "float64": 176, "float32>float32": 96, "complex128>float32": 88, "int8>float32": 12, "complex128": 200, "int16": 24, "int16>float32": 12, "int32>float32": 52, "float64>float32": 64, "bfloat16>float32": 12, "int64>float32": 76, "float64>int64": 61, "bfloat16>int64": 11, "int32>int32": 48, "complex128>int32": 39, "complex64>float32": 72, "int32>int64": 32, "complex64>float64": 44, "complex128>int64": 10}','{"float64>int32": 16, "complex64>int32": 17, "float32>int64": 17, "complex64>int64": 12, "float32>int32": 26, "float16>int32": 2, "bfloat16>int32": 5, "float64>int64": 23, "bfloat16>int64": 1, "complex128>int32": 24, "complex128>int64": 3}');
INSERT INTO "shares" VALUES(2,0,'abs',0,0,0,0,0.0,1,1,0,0,0,'{"float32": 1}','{}',1,1,'{"float32": 1}','{}');
INSERT INTO "shares" VALUES(2,0,'cumprod',0,0,0,0,0.0,1,1,0,0,0,'{"int32": 1}','{}',1,1,'{"int32": 1}','{}');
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
INSERT INTO "sightings" VALUES(1,1,1,2,1414,'2026-12-25 20:54:25.752680');
INSERT INTO "sightings" VALUES(2,1,1,2,6,'2026-12-25 20:54:29.069744');
INSERT INTO "sightings" VALUES(3,1,1,2,118,'2026-12-25 20:54:29.069757');
INSERT INTO "sightings" VALUES(4,1,1,2,744,'2026-12-25 20:54:28.284894');
INSERT INTO "sightings" VALUES(5,1,1,2,105,'2026-12-25 20:54:35.435848');
INSERT INTO "sightings" VALUES(6,1,1,2,8,'2026-12-25 20:54:30.250159');
INSERT INTO "sightings" VALUES(7,1,1,2,37,'2026-12-25 20:54:35.435823');
INSERT INTO "sightings" VALUES(8,1,1,2,243,'2026-12-25 20:54:35.435837');
INSERT INTO "sightings" VALUES(9,1,1,2,28,'2026-12-25 20:54:25.752665');
INSERT INTO "sightings" VALUES(10,1,1,2,2,'2026-12-25 20:54:25.752690');
INSERT INTO "sightings" VALUES(11,1,1,2,17,'2026-12-25 20:54:25.752699');
INSERT INTO "sightings" VALUES(12,1,1,2,255,'2026-12-25 20:54:30.250147');
INSERT INTO "sightings" VALUES(8,2,1,2,1,'2026-12-25 20:54:48.136259');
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
CREATE INDEX ix_findings_group_id ON findings (group_id);
CREATE INDEX ix_causes_cause ON causes (cause);
COMMIT;

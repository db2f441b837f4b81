BEGIN TRANSACTION;
CREATE TABLE "builds" (
	id INTEGER NOT NULL, 
	framework TEXT NOT NULL, 
	device TEXT NOT NULL, 
	version TEXT NOT NULL, 
	"commit" TEXT NOT NULL, 
	files TEXT DEFAULT ('') NOT NULL, 
	settings TEXT DEFAULT '' NOT NULL, code JSON DEFAULT '{}' NOT NULL, has_namesake BOOLEAN DEFAULT 0 NOT NULL, recorded BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_builds PRIMARY KEY (id), 
	CONSTRAINT uq_builds_framework_device_version_commit_files_settings UNIQUE (framework, device, version, "commit", files, settings)
);
INSERT INTO "builds" VALUES(1,'paddle','cpu','3.3.1','7688495538f4d6c1893f084dd238a402e8f68ab6','','','{}',0,1);
INSERT INTO "builds" VALUES(2,'torch','cpu','2.13.0+cpu','cf30153c4c131c8164ee7798e5022d810682e2cb','','','{}',0,1);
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
	webhook_error TEXT, max_elements BIGINT, big_bytes BIGINT, diff_reference TEXT, focus JSON DEFAULT '[]' NOT NULL, ulps BIGINT, records BOOLEAN DEFAULT 1 NOT NULL, 
	CONSTRAINT pk_campaigns PRIMARY KEY (id)
);
INSERT INTO "campaigns" VALUES(1,NULL,'finished',1,NULL,20000,1,0,20,NULL,'2026-12-26 16:26:55.511370',NULL,'2026-12-26 16:27:59.149781','{"campaign":1,"new":[{"id":4,"op":"nn.functional.prelu","kind":"crash","title":"nn.functional.prelu: SIGSEGV, with the backward pass, no gradient for x","subject":"paddle:cpu","url":null,"group":4},{"id":7,"op":"cumprod","kind":"gradient","title":"cumprod: torch gradient -0+0j instead of 5+0j, with a complex dtype, several elements in x, dtype given","subject":"paddle:cpu","url":null,"group":7},{"id":11,"op":"nn.functional.prelu","kind":"rejects","title":"nn.functional.prelu: raises ValueError: For mode ''all'', size of weight Alpha must be one. But received alpha''s size: 0, with empty x, x of rank 2 or more","subject":"paddle:cpu","url":null,"group":11},{"id":5,"op":"vander","kind":"dtype","title":"vander: int32 stays int32 instead of int64","subject":"paddle:cpu","url":null,"group":5},{"id":8,"op":"cumprod","kind":"dtype","title":"cumprod: int32 stays int32 instead of int64","subject":"paddle:cpu","url":null,"group":5},{"id":2,"op":"fmax","kind":"dtype","title":"fmax: float16 gives float32 instead of float16, with 0-d y, y of another dtype","subject":"paddle:cpu","url":null,"group":2},{"id":3,"op":"fmax","kind":"value","title":"fmax: -9223372036854775808 instead of 9223372036854775807, with an integer dtype, a large value in x","subject":"paddle:cpu","url":null,"group":3},{"id":12,"op":"isclose","kind":"value","title":"isclose: True instead of False, with a tiny value in x, atol given","subject":"paddle:cpu","url":null,"group":12},{"id":10,"op":"isclose","kind":"value","title":"isclose: True instead of False, with complex64, a large value in y","subject":"paddle:cpu","url":null,"group":10},{"id":9,"op":"isclose","kind":"value","title":"isclose: True instead of False, with a float dtype, an infinity in y","subject":"paddle:cpu","url":null,"group":9},{"id":1,"op":"isclose","kind":"rejects","title":"isclose: raises RuntimeError: The value at dim 0 of Input(Input) is not equal to the Input(Other): 2 != 1, with shapes that differ","subject":"paddle:cpu","url":null,"group":1},{"id":6,"op":"cumprod","kind":"rejects","title":"cumprod: raises ValueError: The input dim of CumprodOp should be larger than the opposite rank of ..., with 0-d x, negative dim","subject":"paddle:cpu","url":null,"group":6}],"regressed":[],"fixed":[],"coverage":{"operators":5,"tried":5,"compared":5,"not_compared":[]},"summary":{"campaign":1,"state":"finished","seed":1,"cases":20000,"compared":14736,"unconfirmed":3,"seconds":63.64,"findings":12,"new_findings":12,"name":null,"started":"2026-12-26T16:26:55.511370Z","ended":"2026-12-26T16:27:59.149781Z","seconds_left":0.0,"cases_planned":20000,"rate":314.3,"workers":0,"slots":0,"fixed":0,"regressed":0,"pairs":[{"subject":"paddle:cpu","reference":"torch:cpu","queue":"local.d881fd2a01a345c781246fbc9a159d66","subject_build":"paddle 3.3.1 cpu","reference_build":"torch 2.13.0+cpu cpu","cases":20000,"compared":14736,"rechecked":0,"operators":5,"operators_compared":5,"workers":0}],"set_aside":[],"warnings":[]}}',NULL,NULL,0,NULL,NULL,NULL,NULL,'[]',NULL,1);
INSERT INTO "campaigns" VALUES(2,NULL,'finished',0,NULL,NULL,1,0,1,NULL,'2026-12-26 16:28:25.735343',NULL,'2026-12-26 16:28:26.109886','{"campaign":2,"new":[],"regressed":[],"fixed":[],"coverage":{"operators":2,"tried":2,"compared":2,"not_compared":[]},"summary":{"campaign":2,"state":"finished","seed":0,"cases":2,"compared":2,"unconfirmed":0,"seconds":0.37,"findings":1,"new_findings":0,"name":null,"started":"2026-12-26T16:28:25.735343Z","ended":"2026-12-26T16:28:26.109886Z","seconds_left":0.0,"cases_planned":null,"rate":2.0,"workers":0,"slots":0,"fixed":0,"regressed":0,"pairs":[{"subject":"paddle:cpu","reference":"torch:cpu","queue":"local.ff5d8374426247b293d3e92417825c31","subject_build":"paddle 3.3.1 cpu","reference_build":"torch 2.13.0+cpu cpu","cases":2,"compared":2,"rechecked":0,"operators":2,"operators_compared":2,"workers":0}],"set_aside":[],"warnings":[]}}',NULL,NULL,0,NULL,4194304,NULL,NULL,'[]',NULL,1);
INSERT INTO "campaigns" VALUES(3,NULL,'finished',1,NULL,3,1,0,1,NULL,'2026-12-26 16:28:34.632697',NULL,'2026-12-26 16:29:23.849053','{"campaign":3,"new":[{"id":13,"op":"mean","kind":"value","title":"mean: 1.9294 instead of 1.8904, with float32, about 25,086,468 elements or more","subject":"paddle:cpu","url":null,"group":13}],"regressed":[],"fixed":[],"coverage":{"operators":1,"tried":1,"compared":1,"not_compared":[]},"summary":{"campaign":3,"state":"finished","seed":1,"cases":3,"compared":3,"unconfirmed":0,"seconds":49.22,"findings":1,"new_findings":1,"name":null,"started":"2026-12-26T16:28:34.632697Z","ended":"2026-12-26T16:29:23.849053Z","seconds_left":0.0,"cases_planned":3,"rate":0.1,"workers":0,"slots":0,"fixed":0,"regressed":0,"pairs":[{"subject":"paddle:cpu","reference":"torch:cpu","queue":"local.fc0970f93be14e588593f4a8afe5a749","subject_build":"paddle 3.3.1 cpu","reference_build":"torch 2.13.0+cpu cpu","cases":3,"compared":3,"rechecked":0,"operators":1,"operators_compared":1,"workers":0}],"set_aside":[],"warnings":[]}}',NULL,NULL,0,NULL,NULL,2147483648,NULL,'[]',NULL,1);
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
INSERT INTO "causes" VALUES(4,'SIGSEGV in phi::PReluGradKernel');
INSERT INTO "causes" VALUES(4,'prelu, with an input without gradient');
INSERT INTO "causes" VALUES(5,'integer input keeps its dtype instead of widening');
INSERT INTO "causes" VALUES(5,'empty: dtype on integer input');
INSERT INTO "causes" VALUES(5,'vander: dtype on integer input');
INSERT INTO "causes" VALUES(6,'the check at cumprod.h:25, with 0-d input');
INSERT INTO "causes" VALUES(6,'cumprod, with 0-d input');
INSERT INTO "causes" VALUES(7,'cumprod, with dtype');
INSERT INTO "causes" VALUES(8,'integer input keeps its dtype instead of widening');
INSERT INTO "causes" VALUES(8,'cumprod: dtype on integer input');
INSERT INTO "causes" VALUES(9,'isclose, with NaN or an infinity');
INSERT INTO "causes" VALUES(10,'isclose, with a large value');
INSERT INTO "causes" VALUES(11,'the check at binary.cc:3488, with empty input');
INSERT INTO "causes" VALUES(11,'prelu, with empty input');
INSERT INTO "causes" VALUES(12,'isclose, with atol, a tiny value');
INSERT INTO "causes" VALUES(13,'mean, with big');
INSERT INTO "causes" VALUES(1,'the check at binary.cc:60');
INSERT INTO "causes" VALUES(1,'close, with shapes that differ');
INSERT INTO "causes" VALUES(9,'close, with NaN or an infinity');
INSERT INTO "causes" VALUES(10,'close, with a large value');
INSERT INTO "causes" VALUES(11,'the check at binary.cc:3488');
INSERT INTO "causes" VALUES(12,'close, with atol, a tiny value');
CREATE TABLE changes (
	id INTEGER NOT NULL, 
	finding_id INTEGER NOT NULL, 
	old TEXT NOT NULL, 
	new TEXT NOT NULL, 
	note TEXT NOT NULL, 
	build_id INTEGER, 
	campaign_id INTEGER, 
	at DATETIME NOT NULL, decision_id INTEGER, fields JSON DEFAULT '{}' NOT NULL, 
	CONSTRAINT pk_changes PRIMARY KEY (id), 
	CONSTRAINT fk_changes_build_id FOREIGN KEY(build_id) REFERENCES builds (id), 
	CONSTRAINT fk_changes_campaign_id FOREIGN KEY(campaign_id) REFERENCES campaigns (id), 
	CONSTRAINT fk_changes_finding_id FOREIGN KEY(finding_id) REFERENCES findings (id)
);
INSERT INTO "changes" VALUES(1,3,'new','intended','By a rule: An example. (https://example.com/design)',NULL,NULL,'2026-12-26 16:28:01.388602',NULL,'{}');
INSERT INTO "changes" VALUES(2,1,'new','reported','Sent upstream.',NULL,NULL,'2026-12-26 16:28:02.856406',NULL,'{}');
INSERT INTO "changes" VALUES(3,2,'new','confirmed','It is a bug.',NULL,NULL,'2026-12-30 07:47:03.679306',1,'{"assignee": [null, "kernels"], "assigned_by_hand": [false, true]}');
INSERT INTO "changes" VALUES(4,3,'intended','confirmed','It is a bug.',NULL,NULL,'2026-12-30 07:47:03.679310',1,'{"assignee": [null, "kernels"], "assigned_by_hand": [false, true]}');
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
INSERT INTO "chunks" VALUES(2,0,NULL,'calls.txt',1,4,1,'{"finding": 1, "match": 1, "unknown_op": 1, "unreadable": 1}',X'78012B484C49C949D54B2ECD2D28CA4FD10849CD2BCE2FD28836D251308ED551CACC2B313652D2D45130D451D0E42A80A84D4C2A46A8032A4ACBC94F842A83ABC9CB2FC9C8CC4BD7C0A10F00A9B72522',X'78015D50DB0AC2300CFD9592175F86E8A69BDBAF0C91ACCDB4B825A56B5510FFDD8AC2D4D77392736BEFC071ECC843B3CE009D85061C1A33D052C7D179319081C4A065A444F5968DE563C2267B640CD1D3044D0BDD6A57E7FD164DAE8BBEAACB5217945765B92AB0D21A77B07F64B353FEE784DD04DF7CF1C7B384D3DB754E12F9CC72E583B814261DBCD27D30258E3C06F16AF1F95C2C7FF437DF95227B4283DD40B310DD1CE94046A1BAE01029534948D93029E2D7205A8638729AAC7EEC9F8D346AA9');
CREATE TABLE decisions (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	summary TEXT NOT NULL, 
	findings INTEGER NOT NULL, 
	undone INTEGER, 
	"key" TEXT, 
	PRIMARY KEY (id), 
	CONSTRAINT uq_decisions_key UNIQUE ("key")
);
INSERT INTO "decisions" VALUES(1,'2026-12-30 07:47:03.676790','confirmed, assigned to kernels, a note',2,NULL,NULL);
CREATE TABLE distances (
	campaign_id INTEGER NOT NULL, 
	pair INTEGER NOT NULL, 
	op TEXT NOT NULL, 
	dtype TEXT NOT NULL, 
	backward BOOLEAN NOT NULL, 
	results BIGINT NOT NULL, 
	identical BIGINT NOT NULL, 
	subject_nearer BIGINT NOT NULL, 
	reference_nearer BIGINT NOT NULL, 
	worst DOUBLE NOT NULL, 
	PRIMARY KEY (campaign_id, pair, op, dtype, backward), 
	FOREIGN KEY(campaign_id) REFERENCES campaigns (id)
);
CREATE TABLE evidence (
	finding_id INTEGER NOT NULL, 
	json TEXT NOT NULL, 
	CONSTRAINT pk_evidence PRIMARY KEY (finding_id), 
	CONSTRAINT fk_evidence_finding_id FOREIGN KEY(finding_id) REFERENCES findings (id)
);
INSERT INTO "evidence" VALUES(1,'{"signature":"8d8c41570b019d114d14757401b6aab0","kind":"rejects","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"isclose","args":{"x":{"dtype":"float32","shape":[2],"data":"AACAPwAAAEA=","layout":"contiguous","role":"data"},"y":{"dtype":"float32","shape":[1],"data":"AACAPw==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0,"recipe":null,"modes":[],"upstream":"contiguous","ulps":null,"steps":[],"only":null,"written":null},"subject":{"status":"raised","error":"RuntimeError: (PreconditionNotMet) The value at dim 0 of Input(Input) is not equal to the Input(Other): 2 != 1.\n  [Hint: Expected input_dim[i] == other_dim[i], but received input_dim[i]:2 != other_dim[i]:1.] (at /paddle/paddle/phi/infermeta/binary.cc:60)\n","reading":{"headline":"RuntimeError: (PreconditionNotMet) The value at dim 0 of Input(Input) is not equal to the Input(Other): 2 != 1.","code":"PreconditionNotMet","check":"binary.cc:60"}},"reference":{"status":"returned","outputs":[{"dtype":"bool","shape":[2],"data":"AQA="}]},"verdicts":[{"kind":"rejects"}]},"verdict":{"kind":"rejects"}},"facts":[{"kind":"broadcast"},{"kind":"several","about":"x"}],"trigger":{"clauses":[{"facts":["broadcast"],"dtypes":["complex128","complex64","float32","float64"]}],"needs":["shapes that differ"],"any_of":["dtype","layout","call form","values","equal_nan"],"dtypes":["complex128","complex64","float32","float64"],"alternatives":[],"conditions":[]},"detail":"RuntimeError: (PreconditionNotMet) The value at dim # of Input(Input) is not equal to the Input(Other): # != #.","title":"isclose: raises RuntimeError: The value at dim 0 of Input(Input) is not equal to the Input(Other): 2 != 1, with shapes that differ","call":"x = paddle.to_tensor(np.array([1.0, 2.0], \"float32\"))\ny = paddle.to_tensor(np.array([1.0], \"float32\"))\nout = paddle.isclose(x, y)","intended":"","kernels":["isclose"],"wrapper":"","passed_in":0,"family":"comparison","observations":null,"variants":null}');
INSERT INTO "evidence" VALUES(2,'{"signature":"7df621139ef3848da9504b80907757b2","kind":"dtype","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"fmax","args":{"x":{"dtype":"float16","shape":[1],"data":"ADw=","layout":"contiguous","role":"data"},"y":{"dtype":"float32","shape":[],"data":"AACAPw==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0,"recipe":null,"modes":[],"upstream":"contiguous","ulps":null,"steps":[],"only":null,"written":null},"subject":{"status":"returned","outputs":[{"dtype":"float32","shape":[1],"data":"AACAPw=="}]},"reference":{"status":"returned","outputs":[{"dtype":"float16","shape":[1],"data":"ADw="}]},"verdicts":[{"kind":"dtype"}]},"verdict":{"kind":"dtype"}},"facts":[{"kind":"0-d","about":"y"},{"kind":"broadcast"},{"kind":"mixed","about":"y"}],"trigger":{"clauses":[{"facts":["0-d","broadcast","mixed"],"dtypes":["bfloat16","bool","complex128","complex64","float16","float32","float64","int16","int32","int64","int8","uint8"]}],"needs":["float16 or bfloat16","0-d y","y of another dtype"],"any_of":["layout","call form","values"],"dtypes":["bfloat16","float16"],"alternatives":[],"conditions":[]},"detail":"","title":"fmax: float16 gives float32 instead of float16, with 0-d y, y of another dtype","call":"x = paddle.to_tensor(np.array([1.0], \"float16\"))\ny = paddle.to_tensor(np.array(1.0, \"float32\"))\nout = paddle.fmax(x, y)","intended":"","kernels":["fmax"],"wrapper":"","passed_in":0,"family":"binary","observations":null,"variants":null}');
INSERT INTO "evidence" VALUES(3,'{"signature":"c17c78a4338fb0d992e0f030ead194fa","kind":"value","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"fmax","args":{"x":{"dtype":"int64","shape":[1],"data":"/////////38=","layout":"contiguous","role":"data"},"y":{"dtype":"int64","shape":[1],"data":"AQAAAAAAAAA=","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0,"recipe":null,"modes":[],"upstream":"contiguous","ulps":null,"steps":[],"only":null,"written":null},"subject":{"status":"returned","outputs":[{"dtype":"int64","shape":[1],"data":"AAAAAAAAAIA="}]},"reference":{"status":"returned","outputs":[{"dtype":"int64","shape":[1],"data":"/////////38="}]},"verdicts":[{"kind":"value","expected":{"dtype":"int64","shape":[1],"data":"/////////38="},"tolerance":{"dtype":"float64","shape":[1],"data":"AAAAAAAAAAA="},"basis":"exact"}]},"verdict":{"kind":"value","expected":{"dtype":"int64","shape":[1],"data":"/////////38="},"tolerance":{"dtype":"float64","shape":[1],"data":"AAAAAAAAAAA="},"basis":"exact"}},"facts":[{"kind":"large","about":"x"}],"trigger":{"clauses":[{"facts":["large"],"dtypes":["int16","int32","int64","int8","uint8"]}],"needs":["an integer dtype","a large value in x"],"any_of":["layout","call form","higher rank","larger size"],"dtypes":["int32","int64"],"alternatives":[],"conditions":[]},"detail":"negated","title":"fmax: -9223372036854775808 instead of 9223372036854775807, with an integer dtype, a large value in x","call":"x = paddle.to_tensor(np.array([9223372036854775807], \"int64\"))\ny = paddle.to_tensor(np.array([1], \"int64\"))\nout = paddle.fmax(x, y)","intended":"An example. (https://example.com/design)","kernels":["fmax"],"wrapper":"","passed_in":0,"family":"binary","observations":null,"variants":null}');
INSERT INTO "evidence" VALUES(4,'{"signature":"f6554a599ea68c54f5bd6d0f1fe63911","kind":"crash","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"nn.functional.prelu","args":{"x":{"dtype":"float32","shape":[1],"data":"AACAPw==","layout":"contiguous","role":"data"},"weight":{"dtype":"float32","shape":[1],"data":"AACAPw==","layout":"contiguous","role":"data"}},"form":"function","grad":true,"broken":null,"repeat":1,"alias":"","frozen":["x"],"order":1,"seed":0,"recipe":null,"modes":[],"upstream":"contiguous","ulps":null,"steps":[],"only":null,"written":null},"subject":{"status":"crashed","error":"SIGSEGV","stack":["phi::PReluGradKernel","paddle::experimental::prelu_grad","PreluGradNode::operator","egr::RunBackward","egr::Grad"],"reading":{"headline":"SIGSEGV","frame":"phi::PReluGradKernel"}},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[1],"data":"AACAPw=="}],"gradients":[{"dtype":"float32","shape":[1],"data":"AAAAAA=="}]},"verdicts":[{"kind":"crash"}]},"verdict":{"kind":"crash"}},"facts":[{"kind":"frozen","about":"x"},{"kind":"grad"}],"trigger":{"clauses":[{"facts":["frozen","grad"],"dtypes":["float32","float64"]}],"needs":["the backward pass","no gradient for x"],"any_of":["dtype","layout","values"],"dtypes":["float32","float64"],"alternatives":[],"conditions":[]},"detail":"SIGSEGV in phi::PReluGradKernel","title":"nn.functional.prelu: SIGSEGV, with the backward pass, no gradient for x","call":"x = paddle.to_tensor(np.array([1.0], \"float32\"))\nweight = paddle.to_tensor(np.array([1.0], \"float32\"))\nweight.stop_gradient = False\nout = paddle.nn.functional.prelu(x, weight)","intended":"","kernels":["prelu"],"wrapper":"","passed_in":0,"family":"activation","observations":null,"variants":null}');
INSERT INTO "evidence" VALUES(5,'{"signature":"7b0605eeb43d05acf03683db88f52573","kind":"dtype","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"vander","args":{"x":{"dtype":"int32","shape":[1],"data":"AQAAAA==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0,"recipe":null,"modes":[],"upstream":"contiguous","ulps":null,"steps":[],"only":null,"written":null},"subject":{"status":"returned","outputs":[{"dtype":"int32","shape":[1,1],"data":"AQAAAA=="}]},"reference":{"status":"returned","outputs":[{"dtype":"int64","shape":[1,1],"data":"AQAAAAAAAAA="}]},"verdicts":[{"kind":"dtype"}]},"verdict":{"kind":"dtype"}},"facts":[],"trigger":{"clauses":[{"facts":[],"dtypes":["bool","int16","int32","int8","uint8"]}],"needs":["a dtype other than float or int64 or complex"],"any_of":["layout","call form","larger size","values","increasing"],"dtypes":["bool","int16","int32","int8","uint8"],"alternatives":[],"conditions":[]},"detail":"","title":"vander: int32 stays int32 instead of int64","call":"x = paddle.to_tensor(np.array([1], \"int32\"))\nout = paddle.vander(x)","intended":"","kernels":["empty"],"wrapper":"","passed_in":0,"family":"creation","observations":null,"variants":null}');
INSERT INTO "evidence" VALUES(6,'{"signature":"c06524f1f96f7658e15052a1779dce58","kind":"rejects","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"cumprod","args":{"x":{"dtype":"float32","shape":[],"data":"AACAPw==","layout":"contiguous","role":"data"},"dim":-1},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0,"recipe":null,"modes":[],"upstream":"contiguous","ulps":null,"steps":[],"only":null,"written":null},"subject":{"status":"raised","error":"ValueError: (InvalidArgument) The input dim of CumprodOp should be larger than the opposite rank of input x which is 0.But received dim=-1\n  [Hint: Expected cumprod_dim >= -dim.size(), but received cumprod_dim:-1 < -dim.size():0.] (at /paddle/paddle/phi/kernels/funcs/cumprod.h:25)\n","reading":{"headline":"ValueError: (InvalidArgument) The input dim of CumprodOp should be larger than the opposite rank of input x which is 0.But received dim=-1","code":"InvalidArgument","check":"cumprod.h:25","check_is_shared":true}},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[],"data":"AACAPw=="}]},"verdicts":[{"kind":"rejects"}]},"verdict":{"kind":"rejects"}},"facts":[{"kind":"0-d","about":"x"},{"kind":"given","about":"dim","type":"axis"},{"kind":"below_zero","about":"dim","type":"axis"}],"trigger":{"clauses":[{"facts":["0-d","dim","dim<0"],"dtypes":["complex128","complex64","float32","float64","int32","int64"]}],"needs":["0-d x","negative dim"],"any_of":["dtype","call form","values"],"dtypes":["complex128","complex64","float32","float64","int32","int64"],"alternatives":[],"conditions":[]},"detail":"ValueError: (InvalidArgument) The input dim of CumprodOp should be larger than the opposite rank of input x which is #But received dim=#","title":"cumprod: raises ValueError: The input dim of CumprodOp should be larger than the opposite rank of ..., with 0-d x, negative dim","call":"x = paddle.to_tensor(np.array(1.0, \"float32\"))\nout = paddle.cumprod(x, dim=-1)","intended":"","kernels":["cumprod"],"wrapper":"","passed_in":0,"family":"scan","observations":null,"variants":null}');
INSERT INTO "evidence" VALUES(7,'{"signature":"5b3f805df00b9e159cf9c4f790136a06","kind":"gradient","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"cumprod","args":{"x":{"dtype":"complex64","shape":[2],"data":"AACAPwAAAAAAAAAAAACAPw==","layout":"contiguous","role":"data"},"dtype":"float32"},"form":"function","grad":true,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0,"recipe":null,"modes":[],"upstream":"contiguous","ulps":null,"steps":[],"only":null,"written":null},"subject":{"status":"returned","outputs":[{"dtype":"float32","shape":[2],"data":"AACAPwAAAAA="}],"gradients":[{"dtype":"complex64","shape":[2],"data":"AAAAQAAAAAAAAKBAAAAAAA=="}]},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[2],"data":"AACAPwAAAAA="}],"gradients":[{"dtype":"complex64","shape":[2],"data":"AAAAQAAAAAAAAACAAAAAAA=="}]},"verdicts":[{"kind":"gradient","side":"reference","expected":{"dtype":"complex64","shape":[2],"data":"AAAAQAAAAAAAAKBAAAAAAA=="},"tolerance":{"dtype":"float64","shape":[2],"data":"AAAAAAAA8H8AAAAAAAAEQA=="},"basis":"slope"}]},"verdict":{"kind":"gradient","side":"reference","expected":{"dtype":"complex64","shape":[2],"data":"AAAAQAAAAAAAAKBAAAAAAA=="},"tolerance":{"dtype":"float64","shape":[2],"data":"AAAAAAAA8H8AAAAAAAAEQA=="},"basis":"slope"}},"facts":[{"kind":"given","about":"dtype","type":"dtype"},{"kind":"grad"},{"kind":"several","about":"x"}],"trigger":{"clauses":[{"facts":["dtype","grad","several"],"dtypes":["bfloat16","bool","complex128","complex64","float16","float32","float64","int16","int32","int64","int8","uint8"]}],"needs":["a complex dtype","several elements in x","dtype given","the backward pass"],"any_of":["call form","axis","larger size","values"],"dtypes":["complex128","complex64"],"alternatives":[],"conditions":[]},"detail":"zero","title":"cumprod: torch gradient -0+0j instead of 5+0j, with a complex dtype, several elements in x, dtype given","call":"x = paddle.to_tensor(np.array([complex(1.0, 0.0), complex(0.0, 1.0)], \"complex64\"))\nx.stop_gradient = False\nout = paddle.cumprod(x, dtype=''float32'')","intended":"","kernels":[],"wrapper":"","passed_in":0,"family":"scan","observations":null,"variants":null}');
INSERT INTO "evidence" VALUES(8,'{"signature":"b0892f5ad2c3f7966c3e276603a7cca8","kind":"dtype","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"cumprod","args":{"x":{"dtype":"int32","shape":[1],"data":"AQAAAA==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0,"recipe":null,"modes":[],"upstream":"contiguous","ulps":null,"steps":[],"only":null,"written":null},"subject":{"status":"returned","outputs":[{"dtype":"int32","shape":[1],"data":"AQAAAA=="}]},"reference":{"status":"returned","outputs":[{"dtype":"int64","shape":[1],"data":"AQAAAAAAAAA="}]},"verdicts":[{"kind":"dtype"}]},"verdict":{"kind":"dtype"}},"facts":[],"trigger":{"clauses":[{"facts":[],"dtypes":["int32"]}],"needs":["int32"],"any_of":["layout","axis","larger size","values"],"dtypes":["int32"],"alternatives":[],"conditions":[]},"detail":"","title":"cumprod: int32 stays int32 instead of int64","call":"x = paddle.to_tensor(np.array([1], \"int32\"))\nout = paddle.cumprod(x)","intended":"","kernels":["cumprod"],"wrapper":"","passed_in":0,"family":"scan","observations":null,"variants":null}');
INSERT INTO "evidence" VALUES(9,'{"signature":"58ca5f01fe6953bba10ca1fde663f360","kind":"value","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"isclose","args":{"x":{"dtype":"float32","shape":[1],"data":"AACAPw==","layout":"contiguous","role":"data"},"y":{"dtype":"float32","shape":[1],"data":"AACAfw==","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0,"recipe":null,"modes":[],"upstream":"contiguous","ulps":null,"steps":[],"only":null,"written":null},"subject":{"status":"returned","outputs":[{"dtype":"bool","shape":[1],"data":"AQ=="}]},"reference":{"status":"returned","outputs":[{"dtype":"bool","shape":[1],"data":"AA=="}]},"verdicts":[{"kind":"value","expected":{"dtype":"bool","shape":[1],"data":"AA=="},"tolerance":{"dtype":"float64","shape":[1],"data":"AAAAAAAAAAA="},"basis":"float64"}]},"verdict":{"kind":"value","expected":{"dtype":"bool","shape":[1],"data":"AA=="},"tolerance":{"dtype":"float64","shape":[1],"data":"AAAAAAAAAAA="},"basis":"float64"}},"facts":[{"kind":"inf","about":"y"},{"kind":"large","about":"y"}],"trigger":{"clauses":[{"facts":["inf","large"],"dtypes":["float32","float64"]},{"facts":["inf","large","negative"],"dtypes":["float32","float64"]}],"needs":["a float dtype","an infinity in y"],"any_of":["layout","call form","higher rank","larger size","equal_nan"],"dtypes":["float32","float64"],"alternatives":[],"conditions":[]},"detail":"","title":"isclose: True instead of False, with a float dtype, an infinity in y","call":"x = paddle.to_tensor(np.array([1.0], \"float32\"))\ny = paddle.to_tensor(np.array([np.inf], \"float32\"))\nout = paddle.isclose(x, y)","intended":"","kernels":["isclose"],"wrapper":"","passed_in":0,"family":"comparison","observations":null,"variants":null}');
INSERT INTO "evidence" VALUES(10,'{"signature":"93a23b3a7b785cbbe64b7a8343063c5c","kind":"value","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"isclose","args":{"x":{"dtype":"complex64","shape":[1],"data":"AACAPwAAAAA=","layout":"contiguous","role":"data"},"y":{"dtype":"complex64","shape":[1],"data":"mXYWf+axYX8=","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0,"recipe":null,"modes":[],"upstream":"contiguous","ulps":null,"steps":[],"only":null,"written":null},"subject":{"status":"returned","outputs":[{"dtype":"bool","shape":[1],"data":"AQ=="}]},"reference":{"status":"returned","outputs":[{"dtype":"bool","shape":[1],"data":"AA=="}]},"verdicts":[{"kind":"value","expected":{"dtype":"bool","shape":[1],"data":"AA=="},"tolerance":{"dtype":"float64","shape":[1],"data":"AAAAAAAAAAA="},"basis":"float64"}]},"verdict":{"kind":"value","expected":{"dtype":"bool","shape":[1],"data":"AA=="},"tolerance":{"dtype":"float64","shape":[1],"data":"AAAAAAAAAAA="},"basis":"float64"}},"facts":[{"kind":"large","about":"y"}],"trigger":{"clauses":[{"facts":["large"],"dtypes":["complex128","complex64"]}],"needs":["complex64","a large value in y"],"any_of":["layout","call form","higher rank","larger size","equal_nan"],"dtypes":["complex64"],"alternatives":[],"conditions":[]},"detail":"","title":"isclose: True instead of False, with complex64, a large value in y","call":"x = paddle.to_tensor(np.array([complex(1.0, 0.0)], \"complex64\"))\ny = paddle.to_tensor(np.array([complex(2e+38, 3e+38)], \"complex64\"))\nout = paddle.isclose(x, y)","intended":"","kernels":["isclose"],"wrapper":"","passed_in":0,"family":"comparison","observations":null,"variants":null}');
INSERT INTO "evidence" VALUES(11,'{"signature":"dd3aaf38fd963a73ddfb9a34c68e9785","kind":"rejects","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"nn.functional.prelu","args":{"x":{"dtype":"float32","shape":[0,0],"data":"","layout":"contiguous","role":"data"},"weight":{"dtype":"float32","shape":[0],"data":"","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0,"recipe":null,"modes":[],"upstream":"contiguous","ulps":null,"steps":[],"only":null,"written":null},"subject":{"status":"raised","error":"ValueError: (InvalidArgument) For mode ''all'', size of weight Alpha must be one. But received alpha''s size: 0.\n  [Hint: Expected common::product(alpha.dims()) == 1, but received common::product(alpha.dims()):0 != 1:1.] (at /paddle/paddle/phi/infermeta/binary.cc:3488)\n","reading":{"headline":"ValueError: (InvalidArgument) For mode ''all'', size of weight Alpha must be one. But received alpha''s size: 0.","code":"InvalidArgument","check":"binary.cc:3488"}},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[0,0],"data":""}]},"verdicts":[{"kind":"rejects"}]},"verdict":{"kind":"rejects"}},"facts":[{"kind":"empty","about":"x"},{"kind":"rank","about":"x","value":2},{"kind":"several","about":"x"}],"trigger":{"clauses":[{"facts":["empty"],"dtypes":["float32","float64"]}],"needs":["empty x","x of rank 2 or more"],"any_of":["dtype","data_format"],"dtypes":["float32","float64"],"alternatives":[],"conditions":[]},"detail":"ValueError: (InvalidArgument) For mode ''all'', size of weight Alpha must be one. But received alpha''s size: #.","title":"nn.functional.prelu: raises ValueError: For mode ''all'', size of weight Alpha must be one. But received alpha''s size: 0, with empty x, x of rank 2 or more","call":"x = paddle.to_tensor(np.zeros([0, 0], \"float32\"))\nweight = paddle.to_tensor(np.zeros([0], \"float32\"))\nout = paddle.nn.functional.prelu(x, weight)","intended":"","kernels":["prelu"],"wrapper":"","passed_in":0,"family":"activation","observations":null,"variants":null}');
INSERT INTO "evidence" VALUES(12,'{"signature":"c178417f1a72d2801a2c3f51ae7059a5","kind":"value","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"isclose","args":{"x":{"dtype":"float32","shape":[1],"data":"HquCAA==","layout":"contiguous","role":"data"},"y":{"dtype":"float32","shape":[1],"data":"j1VBAA==","layout":"contiguous","role":"data"},"atol":0.0},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0,"recipe":null,"modes":[],"upstream":"contiguous","ulps":null,"steps":[],"only":null,"written":null},"subject":{"status":"returned","outputs":[{"dtype":"bool","shape":[1],"data":"AQ=="}]},"reference":{"status":"returned","outputs":[{"dtype":"bool","shape":[1],"data":"AA=="}]},"verdicts":[{"kind":"value","expected":{"dtype":"bool","shape":[1],"data":"AA=="},"tolerance":{"dtype":"float64","shape":[1],"data":"AAAAAAAAAAA="},"basis":"float64"}]},"verdict":{"kind":"value","expected":{"dtype":"bool","shape":[1],"data":"AA=="},"tolerance":{"dtype":"float64","shape":[1],"data":"AAAAAAAAAAA="},"basis":"float64"}},"facts":[{"kind":"given","about":"atol","type":"number"},{"kind":"fraction","about":"x"},{"kind":"tiny","about":"x"}],"trigger":{"clauses":[{"facts":["atol","fraction","tiny"],"dtypes":["bfloat16","complex128","complex64","float16","float32","float64"]}],"needs":["a tiny value in x","atol given"],"any_of":["dtype","layout","call form","higher rank","larger size","equal_nan"],"dtypes":["complex128","complex64","float32","float64"],"alternatives":[],"conditions":[]},"detail":"","title":"isclose: True instead of False, with a tiny value in x, atol given","call":"x = paddle.to_tensor(np.array([1.2e-38], \"float32\"))\ny = paddle.to_tensor(np.array([6e-39], \"float32\"))\nout = paddle.isclose(x, y, atol=0.0)","intended":"","kernels":["isclose"],"wrapper":"","passed_in":0,"family":"comparison","observations":null,"variants":null}');
INSERT INTO "evidence" VALUES(13,'{"signature":"10454bf7902a8a5c40ffc299de92910d","kind":"value","subject":"paddle:cpu","reference":"torch:cpu","failure":{"trial":{"case":{"op":"mean","args":{"x":{"dtype":"float32","shape":[3],"data":"9UY4QNpeIEB/apI+","layout":"contiguous","role":"data"}},"form":"function","grad":false,"broken":null,"repeat":1,"alias":"","frozen":[],"order":1,"seed":0,"recipe":{"axes":[["x",0]],"copies":8362156,"memory":2147483648},"modes":[],"upstream":"contiguous","ulps":null,"steps":[],"only":null,"written":null},"subject":{"status":"returned","outputs":[{"dtype":"float32","shape":[1],"data":"Zff2Pw=="}]},"reference":{"status":"returned","outputs":[{"dtype":"float32","shape":[1],"data":"c/fxPw=="}]},"verdicts":[{"kind":"value","expected":{"dtype":"float64","shape":[1],"data":"VVVVPe0+/j8="},"tolerance":{"dtype":"float64","shape":[1],"data":"utTkHRtdoz8="},"basis":"float64"}]},"verdict":{"kind":"value","expected":{"dtype":"float64","shape":[1],"data":"VVVVPe0+/j8="},"tolerance":{"dtype":"float64","shape":[1],"data":"utTkHRtdoz8="},"basis":"float64"}},"facts":[{"kind":"big","value":25086468},{"kind":"fraction","about":"x"},{"kind":"several","about":"x"}],"trigger":{"clauses":[{"facts":["big"],"dtypes":["float32"]}],"needs":["float32","about 25,086,468 elements or more"],"any_of":[],"dtypes":["float32"],"alternatives":[],"conditions":[]},"detail":"","title":"mean: 1.9294 instead of 1.8904, with float32, about 25,086,468 elements or more","call":"x = paddle.to_tensor(np.tile(np.array([2.8793309, 2.5057893, 0.28596875], \"float32\"), (8362156,)))\nout = paddle.mean(x)\nresults = [each.numpy() for each in (out if isinstance(out, (tuple, list)) else [out])]\nout = [paddle.to_tensor(each.flat[np.linspace(0, each.size - 1, min(each.size, 16), dtype=\"int64\")]) for each in results]","intended":"","kernels":[],"wrapper":"","passed_in":0,"family":"reduction","observations":null,"variants":null}');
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
	last_seen DATETIME NOT NULL, rank INTEGER DEFAULT '9' NOT NULL, cause TEXT DEFAULT '' NOT NULL, group_id INTEGER DEFAULT '0' NOT NULL, family TEXT DEFAULT '' NOT NULL, basis TEXT DEFAULT '' NOT NULL, at_fault TEXT DEFAULT 'subject' NOT NULL, ops JSON DEFAULT '[]' NOT NULL, source JSON DEFAULT '[]' NOT NULL, assignee TEXT, assigned_by_hand BOOLEAN DEFAULT 0 NOT NULL, 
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
out = paddle.isclose(x, y)
runtimeerror: (preconditionnotmet) the value at dim 0 of input(input) is not equal to the input(other): 2 != 1.
the check at binary.cc:60','reported','https://example.com/issues/1',NULL,1372,1,'2026-12-26 16:26:56.742007','2026-12-26 16:27:52.681942',3,'the check at binary.cc:60',1,'comparison','reference','subject','["isclose"]','[{"kind": "kernel", "file": null, "line": null, "symbol": "isclose"}]',NULL,0);
INSERT INTO "findings" VALUES(2,'7df621139ef3848da9504b80907757b2','fmax','dtype','paddle:cpu','torch:cpu','fmax: float16 gives float32 instead of float16, with 0-d y, y of another dtype','x = paddle.to_tensor(np.array([1.0], "float16"))
y = paddle.to_tensor(np.array(1.0, "float32"))
out = paddle.fmax(x, y)',2,' bfloat16 float16 ','fmax: float16 gives float32 instead of float16, with 0-d y, y of another dtype
x = paddle.to_tensor(np.array([1.0], "float16"))
y = paddle.to_tensor(np.array(1.0, "float32"))
out = paddle.fmax(x, y)

promotion with a 0-d tensor','confirmed',NULL,NULL,6,1,'2026-12-26 16:26:58.156952','2026-12-26 16:27:53.776479',3,'promotion with a 0-d tensor',2,'binary','reference','subject','["fmax"]','[{"kind": "kernel", "file": null, "line": null, "symbol": "fmax"}]','kernels',1);
INSERT INTO "findings" VALUES(3,'c17c78a4338fb0d992e0f030ead194fa','fmax','value','paddle:cpu','torch:cpu','fmax: -9223372036854775808 instead of 9223372036854775807, with an integer dtype, a large value in x','x = paddle.to_tensor(np.array([9223372036854775807], "int64"))
y = paddle.to_tensor(np.array([1], "int64"))
out = paddle.fmax(x, y)',2,' int32 int64 ','fmax: -9223372036854775808 instead of 9223372036854775807, with an integer dtype, a large value in x
x = paddle.to_tensor(np.array([9223372036854775807], "int64"))
y = paddle.to_tensor(np.array([1], "int64"))
out = paddle.fmax(x, y)

fmax/min, with a large value','confirmed',NULL,NULL,118,1,'2026-12-26 16:26:58.712012','2026-12-26 16:27:53.776523',5,'fmax/min, with a large value',3,'binary','arithmetic','subject','["fmax"]','[{"kind": "kernel", "file": null, "line": null, "symbol": "fmax"}]','kernels',1);
INSERT INTO "findings" VALUES(4,'f6554a599ea68c54f5bd6d0f1fe63911','nn.functional.prelu','crash','paddle:cpu','torch:cpu','nn.functional.prelu: SIGSEGV, with the backward pass, no gradient for x','x = paddle.to_tensor(np.array([1.0], "float32"))
weight = paddle.to_tensor(np.array([1.0], "float32"))
weight.stop_gradient = False
out = paddle.nn.functional.prelu(x, weight)',2,' float32 float64 ','nn.functional.prelu: sigsegv, with the backward pass, no gradient for x
x = paddle.to_tensor(np.array([1.0], "float32"))
weight = paddle.to_tensor(np.array([1.0], "float32"))
weight.stop_gradient = false
out = paddle.nn.functional.prelu(x, weight)
sigsegv
sigsegv in phi::prelugradkernel
phi::prelugradkernel
frame phi::prelugradkernel','new',NULL,NULL,7,1,'2026-12-26 16:27:02.481576','2026-12-26 16:27:55.679318',1,'SIGSEGV in phi::PReluGradKernel',4,'activation','crash','subject','["nn.functional.prelu"]','[{"kind": "kernel", "file": null, "line": null, "symbol": "prelu"}, {"kind": "frame", "file": null, "line": null, "symbol": "phi::PReluGradKernel"}]',NULL,0);
INSERT INTO "findings" VALUES(5,'7b0605eeb43d05acf03683db88f52573','vander','dtype','paddle:cpu','torch:cpu','vander: int32 stays int32 instead of int64','x = paddle.to_tensor(np.array([1], "int32"))
out = paddle.vander(x)',1,' bool int16 int32 int8 uint8 ','vander: int32 stays int32 instead of int64
x = paddle.to_tensor(np.array([1], "int32"))
out = paddle.vander(x)

integer input keeps its dtype instead of widening','new',NULL,NULL,744,1,'2026-12-26 16:27:03.914454','2026-12-26 16:27:57.483915',3,'integer input keeps its dtype instead of widening',5,'creation','reference','subject','["vander"]','[{"kind": "kernel", "file": null, "line": null, "symbol": "empty"}]',NULL,0);
INSERT INTO "findings" VALUES(6,'c06524f1f96f7658e15052a1779dce58','cumprod','rejects','paddle:cpu','torch:cpu','cumprod: raises ValueError: The input dim of CumprodOp should be larger than the opposite rank of ..., with 0-d x, negative dim','x = paddle.to_tensor(np.array(1.0, "float32"))
out = paddle.cumprod(x, dim=-1)',1,' complex128 complex64 float32 float64 int32 int64 ','cumprod: raises valueerror: the input dim of cumprodop should be larger than the opposite rank of ..., with 0-d x, negative dim
x = paddle.to_tensor(np.array(1.0, "float32"))
out = paddle.cumprod(x, dim=-1)
valueerror: (invalidargument) the input dim of cumprodop should be larger than the opposite rank of input x which is 0.but received dim=-1
cumprod, with 0-d input','new',NULL,NULL,105,1,'2026-12-26 16:27:05.286688','2026-12-26 16:27:58.909423',3,'cumprod, with 0-d input',6,'scan','reference','subject','["cumprod"]','[{"kind": "kernel", "file": null, "line": null, "symbol": "cumprod"}]','scans',0);
INSERT INTO "findings" VALUES(7,'5b3f805df00b9e159cf9c4f790136a06','cumprod','gradient','paddle:cpu','torch:cpu','cumprod: torch gradient -0+0j instead of 5+0j, with a complex dtype, several elements in x, dtype given','x = paddle.to_tensor(np.array([complex(1.0, 0.0), complex(0.0, 1.0)], "complex64"))
x.stop_gradient = False
out = paddle.cumprod(x, dtype=''float32'')',2,' complex128 complex64 ','cumprod: torch gradient -0+0j instead of 5+0j, with a complex dtype, several elements in x, dtype given
x = paddle.to_tensor(np.array([complex(1.0, 0.0), complex(0.0, 1.0)], "complex64"))
x.stop_gradient = false
out = paddle.cumprod(x, dtype=''float32'')

cumprod, with dtype','new',NULL,NULL,36,1,'2026-12-26 16:27:06.693055','2026-12-26 16:27:58.909338',9,'cumprod, with dtype',7,'scan','arithmetic','reference','["cumprod"]','[]','scans',0);
INSERT INTO "findings" VALUES(8,'b0892f5ad2c3f7966c3e276603a7cca8','cumprod','dtype','paddle:cpu','torch:cpu','cumprod: int32 stays int32 instead of int64','x = paddle.to_tensor(np.array([1], "int32"))
out = paddle.cumprod(x)',1,' int32 ','cumprod: int32 stays int32 instead of int64
x = paddle.to_tensor(np.array([1], "int32"))
out = paddle.cumprod(x)

integer input keeps its dtype instead of widening','new',NULL,NULL,254,1,'2026-12-26 16:27:07.047850','2026-12-26 16:28:25.960897',3,'integer input keeps its dtype instead of widening',5,'scan','reference','subject','["cumprod"]','[{"kind": "kernel", "file": null, "line": null, "symbol": "cumprod"}]','scans',0);
INSERT INTO "findings" VALUES(9,'58ca5f01fe6953bba10ca1fde663f360','isclose','value','paddle:cpu','torch:cpu','isclose: True instead of False, with a float dtype, an infinity in y','x = paddle.to_tensor(np.array([1.0], "float32"))
y = paddle.to_tensor(np.array([np.inf], "float32"))
out = paddle.isclose(x, y)',2,' float32 float64 ','isclose: true instead of false, with a float dtype, an infinity in y
x = paddle.to_tensor(np.array([1.0], "float32"))
y = paddle.to_tensor(np.array([np.inf], "float32"))
out = paddle.isclose(x, y)

close, with nan or an infinity','new',NULL,NULL,25,1,'2026-12-26 16:27:08.919953','2026-12-26 16:27:52.681899',6,'close, with NaN or an infinity',9,'comparison','reference','subject','["isclose"]','[{"kind": "kernel", "file": null, "line": null, "symbol": "isclose"}]',NULL,0);
INSERT INTO "findings" VALUES(10,'93a23b3a7b785cbbe64b7a8343063c5c','isclose','value','paddle:cpu','torch:cpu','isclose: True instead of False, with complex64, a large value in y','x = paddle.to_tensor(np.array([complex(1.0, 0.0)], "complex64"))
y = paddle.to_tensor(np.array([complex(2e+38, 3e+38)], "complex64"))
out = paddle.isclose(x, y)',2,' complex64 ','isclose: true instead of false, with complex64, a large value in y
x = paddle.to_tensor(np.array([complex(1.0, 0.0)], "complex64"))
y = paddle.to_tensor(np.array([complex(2e+38, 3e+38)], "complex64"))
out = paddle.isclose(x, y)

close, with a large value','new',NULL,NULL,2,1,'2026-12-26 16:27:10.569162','2026-12-26 16:27:52.681968',5,'close, with a large value',10,'comparison','arithmetic','subject','["isclose"]','[{"kind": "kernel", "file": null, "line": null, "symbol": "isclose"}]',NULL,0);
INSERT INTO "findings" VALUES(11,'dd3aaf38fd963a73ddfb9a34c68e9785','nn.functional.prelu','rejects','paddle:cpu','torch:cpu','nn.functional.prelu: raises ValueError: For mode ''all'', size of weight Alpha must be one. But received alpha''s size: 0, with empty x, x of rank 2 or more','x = paddle.to_tensor(np.zeros([0, 0], "float32"))
weight = paddle.to_tensor(np.zeros([0], "float32"))
out = paddle.nn.functional.prelu(x, weight)',0,' float32 float64 ','nn.functional.prelu: raises valueerror: for mode ''all'', size of weight alpha must be one. but received alpha''s size: 0, with empty x, x of rank 2 or more
x = paddle.to_tensor(np.zeros([0, 0], "float32"))
weight = paddle.to_tensor(np.zeros([0], "float32"))
out = paddle.nn.functional.prelu(x, weight)
valueerror: (invalidargument) for mode ''all'', size of weight alpha must be one. but received alpha''s size: 0.
the check at binary.cc:3488','new',NULL,NULL,255,1,'2026-12-26 16:27:13.105857','2026-12-26 16:27:55.679263',4,'the check at binary.cc:3488',11,'activation','reference','subject','["nn.functional.prelu"]','[{"kind": "kernel", "file": null, "line": null, "symbol": "prelu"}]',NULL,0);
INSERT INTO "findings" VALUES(12,'c178417f1a72d2801a2c3f51ae7059a5','isclose','value','paddle:cpu','torch:cpu','isclose: True instead of False, with a tiny value in x, atol given','x = paddle.to_tensor(np.array([1.2e-38], "float32"))
y = paddle.to_tensor(np.array([6e-39], "float32"))
out = paddle.isclose(x, y, atol=0.0)',2,' complex128 complex64 float32 float64 ','isclose: true instead of false, with a tiny value in x, atol given
x = paddle.to_tensor(np.array([1.2e-38], "float32"))
y = paddle.to_tensor(np.array([6e-39], "float32"))
out = paddle.isclose(x, y, atol=0.0)

close, with atol, a tiny value','new',NULL,NULL,17,1,'2026-12-26 16:27:21.095607','2026-12-26 16:27:52.681991',5,'close, with atol, a tiny value',12,'comparison','arithmetic','subject','["isclose"]','[{"kind": "kernel", "file": null, "line": null, "symbol": "isclose"}]',NULL,0);
INSERT INTO "findings" VALUES(13,'10454bf7902a8a5c40ffc299de92910d','mean','value','paddle:cpu','torch:cpu','mean: 1.9294 instead of 1.8904, with float32, about 25,086,468 elements or more','x = paddle.to_tensor(np.tile(np.array([2.8793309, 2.5057893, 0.28596875], "float32"), (8362156,)))
out = paddle.mean(x)
results = [each.numpy() for each in (out if isinstance(out, (tuple, list)) else [out])]
out = [paddle.to_tensor(each.flat[np.linspace(0, each.size - 1, min(each.size, 16), dtype="int64")]) for each in results]',25086468,' float32 ','mean: 1.9294 instead of 1.8904, with float32, about 25,086,468 elements or more
x = paddle.to_tensor(np.tile(np.array([2.8793309, 2.5057893, 0.28596875], "float32"), (8362156,)))
out = paddle.mean(x)
results = [each.numpy() for each in (out if isinstance(out, (tuple, list)) else [out])]
out = [paddle.to_tensor(each.flat[np.linspace(0, each.size - 1, min(each.size, 16), dtype="int64")]) for each in results]

mean, with big','new',NULL,NULL,1,3,'2026-12-26 16:29:21.694741','2026-12-26 16:29:21.724326',1,'mean, with big',13,'reduction','arithmetic','subject','["mean"]','[]',NULL,0);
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
INSERT INTO "opfuzz_version" VALUES('0011');
CREATE TABLE owners (
	number INTEGER NOT NULL, 
	pattern TEXT NOT NULL, 
	assignee TEXT, 
	PRIMARY KEY (number)
);
INSERT INTO "owners" VALUES(0,'cum*','scans');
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
INSERT INTO "pairs" VALUES(1,0,'paddle:cpu','torch:cpu','local.d881fd2a01a345c781246fbc9a159d66','2026-12-26 16:26:55.511370',1,2,'{}',NULL,0);
INSERT INTO "pairs" VALUES(2,0,'paddle:cpu','torch:cpu','local.ff5d8374426247b293d3e92417825c31','2026-12-26 16:28:25.735343',1,2,'{}',NULL,0);
INSERT INTO "pairs" VALUES(3,0,'paddle:cpu','torch:cpu','local.fc0970f93be14e588593f4a8afe5a749','2026-12-26 16:28:34.632697',1,2,'{}',NULL,0);
CREATE TABLE replays (
	finding_id INTEGER NOT NULL, 
	build_id INTEGER NOT NULL, 
	stands BOOLEAN NOT NULL, 
	at DATETIME NOT NULL, 
	CONSTRAINT pk_replays PRIMARY KEY (finding_id, build_id), 
	CONSTRAINT fk_replays_build_id FOREIGN KEY(build_id) REFERENCES builds (id), 
	CONSTRAINT fk_replays_finding_id FOREIGN KEY(finding_id) REFERENCES findings (id)
);
INSERT INTO "replays" VALUES(1,1,1,'2026-12-26 16:28:16.220380');
CREATE TABLE rules (
	number INTEGER NOT NULL, 
	json TEXT NOT NULL, 
	CONSTRAINT pk_rules PRIMARY KEY (number)
);
INSERT INTO "rules" VALUES(0,'{"ops":["fmax"],"kind":"value","reason":"An example.","source":"https://example.com/design","facts":["large"],"dtypes":["int64"]}');
CREATE TABLE samples (
	campaign_id INTEGER NOT NULL, 
	seconds DOUBLE NOT NULL, 
	cases BIGINT NOT NULL, 
	findings INTEGER NOT NULL, 
	new_findings INTEGER NOT NULL, 
	CONSTRAINT pk_samples PRIMARY KEY (campaign_id, seconds), 
	CONSTRAINT fk_samples_campaign_id FOREIGN KEY(campaign_id) REFERENCES campaigns (id)
);
INSERT INTO "samples" VALUES(1,3.48,800,3,3);
INSERT INTO "samples" VALUES(1,7.37,1200,4,4);
INSERT INTO "samples" VALUES(1,11.84,2000,8,8);
INSERT INTO "samples" VALUES(1,15.15,2800,10,10);
INSERT INTO "samples" VALUES(1,19.39,4400,11,11);
INSERT INTO "samples" VALUES(1,23.74,6000,11,11);
INSERT INTO "samples" VALUES(1,26.26,7600,12,12);
INSERT INTO "samples" VALUES(1,31.22,10800,12,12);
INSERT INTO "samples" VALUES(1,55.69,14000,12,12);
INSERT INTO "samples" VALUES(1,58.27,16400,12,12);
INSERT INTO "samples" VALUES(1,61.98,18800,12,12);
INSERT INTO "samples" VALUES(3,49.03,3,1,1);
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
	counted JSON NOT NULL, kind TEXT DEFAULT 'fuzz' NOT NULL, 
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
	refused JSON NOT NULL, valid BIGINT DEFAULT '0' NOT NULL, valid_compared BIGINT DEFAULT '0' NOT NULL, reference_returned JSON DEFAULT '{}' NOT NULL, reference_refused JSON DEFAULT '{}' NOT NULL, spent DOUBLE DEFAULT '0' NOT NULL, uncompared JSON DEFAULT '{}' NOT NULL, examples JSON DEFAULT '{}' NOT NULL, head_start DOUBLE DEFAULT '0' NOT NULL, last_spent DOUBLE DEFAULT '0' NOT NULL, last_groups INTEGER DEFAULT '0' NOT NULL, has_no_case BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_shares PRIMARY KEY (campaign_id, pair, op), 
	CONSTRAINT fk_shares_campaign_id FOREIGN KEY(campaign_id) REFERENCES campaigns (id)
);
INSERT INTO "shares" VALUES(1,0,'isclose',0,0,0,4,1.55782042028185085946e+00,4000,1572,2,0,0,'{"complex64": 324, "complex64+uint8": 9, "complex64+float32": 3, "complex128": 397, "complex128[]+bfloat16[]": 1, "complex128+uint8": 5, "complex128+bfloat16": 6, "float32": 283, "complex128[]+float64[]": 1, "complex64+float64": 6, "complex128+float32": 4, "float64": 324, "complex128[]+float16[]": 1, "complex128[]+uint8[]": 2, "complex64[]+float16[]": 2, "complex128+float64": 8, "complex128+int16": 8, "complex64+int16": 6, "complex128+float16": 5, "complex64+bfloat16": 8, "complex64+float16": 8, "complex64[]+float32[]": 2, "complex64[]+int16[]": 1, "complex64[]+uint8[]": 2, "complex128[]+int16[]": 3, "complex64[]+float64[]": 1}','{"int32": 17, "int32+float32": 1, "int32+int16": 1, "int32+complex64": 1, "float16": 26, "int16": 30, "int16[]+int32[]": 2, "int16+int8": 1, "int8": 13, "complex128[]+bool[]": 2, "float32+float16": 5, "float32+int16": 4, "float32+int8": 8, "float16+bfloat16": 2, "complex64+bool": 2, "int32+int64": 1, "int32+uint8": 1, "bool": 16, "bool+int8": 1, "float32[]+float16[]": 2, "uint8": 8, "uint8[]+float32[]": 1, "complex128[]+int8[]": 1, "complex128[]+complex64[]": 1, "complex128+complex64": 6, "int64": 45, "int64[]+bool": 2, "int64[]+int16": 1, "int8[]+complex128": 1, "int8[]+complex64": 1, "bool+int64": 1, "int16+int32": 1, "bfloat16": 8, "bfloat16+float16": 1, "bfloat16+int64": 1, "bfloat16+int32": 1, "int64+float64": 1, "int64+bool": 1, "int64+int8": 1, "float64+int8": 3, "int64+bool[]": 1, "int64+complex64": 1, "float64[]+complex128[]": 1, "int64+float32": 1, "float64+int16": 2, "float64+bool": 4, "float32[]+bfloat16[]": 1, "int64[]+int8[]": 1, "int64[]+float16[]": 1, "int64+int32": 1, "float64[]+bfloat16[]": 1, "float64+float16": 2, "complex64[]+int32[]": 1, "complex128+int8": 3, "complex128+int32": 5, "float64+uint8": 4, "complex128[]+complex64": 1, "complex64+complex128": 3, "float32+bool": 5, "float64+int32": 2, "float64+complex64": 2, "float64+int64": 3, "float32+complex64": 2, "float32+int32": 3, "complex64+int8": 6, "complex64[]+complex128[]": 1, "float32[]+int8[]": 1, "complex64+int32": 2, "float32+complex128": 3, "complex128[]+int32[]": 2, "float32[]+bool[]": 2, "float32[]+complex64[]": 1, "complex128+bool": 4, "complex64+int64": 2, "float32+uint8": 4, "float64[]+int64[]": 2, "float64+complex128": 1, "float64[]+float32[]": 1, "float32[]+int64[]": 1, "float32+int64": 2, "float64+float32": 1, "complex128+int8[]": 1}',3011,1572,'{"int32": 30, "float16": 42, "complex64": 562, "int16": 53, "complex128": 600, "int8": 18, "float32": 536, "bool": 20, "uint8": 13, "float64": 601, "int64": 45, "bfloat16": 9}','{"int32+float32": 1, "int32+int16": 1, "int32+complex64": 1, "int16[]+int32[]": 2, "int16+int8": 1, "complex128+uint8": 4, "complex128[]+bool[]": 2, "float32+float16": 7, "float32+int16": 9, "float32+int8": 14, "float16+bfloat16": 2, "complex64+bool": 5, "int32+int64": 1, "int32+uint8": 1, "bool+int8": 1, "float32[]+float16[]": 2, "uint8[]+float32[]": 1, "complex128[]+int8[]": 1, "complex128[]+complex64[]": 1, "float64+uint8[]": 1, "complex128+complex64": 7, "int64[]+bool": 2, "int64[]+int16": 1, "int8[]+complex128": 1, "int8[]+complex64": 1, "bool+int64": 1, "complex128+bfloat16": 5, "int16+int32": 1, "bfloat16+float16": 1, "bfloat16+int64": 1, "bfloat16+int32": 1, "float32+int32": 6, "complex64+float32": 2, "complex64+float64": 7, "int64+float64": 1, "int64+bool": 1, "complex128+float32": 5, "int64+int8": 1, "float64+int8": 6, "float64+uint8": 7, "complex128+bool": 10, "complex128+int16": 5, "int64+bool[]": 1, "float64+bfloat16[]": 1, "int64+complex64": 1, "float64[]+complex128[]": 1, "int64+float32": 1, "float64+int16": 5, "float64+bool": 9, "float32+float64": 2, "complex128[]+int32": 1, "complex128[]+int8": 1, "complex64[]+int16": 1, "complex64[]+float64": 1, "complex64[]+int8": 1, "float32[]+bfloat16[]": 1, "int64[]+int8[]": 1, "int64[]+float16[]": 1, "int64+int32": 1, "complex64+int64": 6, "float64[]+bfloat16[]": 1, "complex128[]+float16[]": 1, "complex128[]+uint8[]": 2, "float64+int64": 6, "float64+float16": 6, "complex64[]+int32[]": 1, "complex64[]+float16[]": 2, "float32+int64": 5, "float64+complex64": 4, "float32+bfloat16": 2, "complex128+int8": 6, "float32+bool": 8, "complex128+float16": 9, "complex128+float64": 6, "complex128+int32": 6, "complex64+int16": 2, "complex64+uint8": 8, "complex128[]+complex64": 1, "complex64[]+int64": 1, "complex64[]+float16": 1, "float64[]+int16": 2, "float64[]+bool": 1, "complex64+complex128": 5, "float64+int32": 5, "complex64+int32": 8, "complex64+float16": 4, "complex64+bfloat16": 8, "float32+complex64": 2, "complex64+int8": 8, "complex64[]+complex128[]": 1, "float32[]+int8[]": 1, "float64+float32": 4, "complex64[]+uint8": 2, "float32[]+bool": 1, "complex128+int64": 6, "float32+complex128": 5, "complex128[]+int32[]": 2, "complex64[]+float32[]": 1, "complex64[]+int16[]": 1, "float32[]+bool[]": 2, "float32[]+complex64[]": 1, "complex64[]+uint8[]": 1, "float32+uint8": 8, "float64+bfloat16": 3, "float64+int8[]": 1, "float32+uint8[]": 1, "float64[]+int64[]": 2, "float64+complex128": 3, "float64+int32[]": 1, "float64+bool[]": 1, "complex128+bool[]": 1, "complex64+float64[]": 1, "complex64+bool[]": 2, "float64[]+float32[]": 1, "complex128[]+int16[]": 2, "complex128[]+uint8": 1, "complex128[]+float64": 2, "complex128[]+float32": 1, "float32[]+int64[]": 1, "float32[]+int64": 1, "float64[]+int8": 1, "float64[]+bfloat16": 1, "float32+int64[]": 1, "complex128+float32[]": 1, "float32[]+uint8": 1, "complex128[]+bool": 1, "complex128[]+int64": 1, "complex64+float16[]": 1, "float64+complex64[]": 1, "complex128+int8[]": 1, "float32+bfloat16[]": 1, "float32+complex64[]": 1}',5.9812723419995563745e+00,'{}','{}',0.0,0.0,0,0);
INSERT INTO "shares" VALUES(1,0,'fmax',1,0,0,4,2.35654880643662423267e+00,4000,3149,18,0,0,'{"float32": 594, "float16+bfloat16[]": 1, "float64": 548, "float64+float16": 11, "int32": 589, "float16+float32": 1, "int64": 588, "bfloat16[]+float64[]": 3, "float32+float64": 9, "float64[]+bfloat16[]": 1, "float64+bfloat16": 6, "float64+float32": 9, "float32+float64[]": 1, "float32+float16[]": 3, "float32+bfloat16[]": 2, "float32+bfloat16": 7, "float32+float16": 9, "float32[]+float64": 2, "float64[]+float32": 1, "float64+bfloat16[]": 1, "float64+float32[]": 2}','{"int16": 28, "int16+float64": 1, "int16+bfloat16": 1, "int8": 19, "int8+int16": 1, "int8+bool": 1, "uint8": 21, "uint8+float32": 1, "bool": 9, "float16": 10, "uint8+float16": 1, "float32+int32": 5, "float32+complex128": 7, "bfloat16": 19, "uint8[]+bfloat16": 1, "uint8[]+float64": 1, "complex64": 8, "complex128": 12, "float64+uint8": 5, "int16+int32": 1, "int16+int8": 1, "int32+uint8": 8, "float16+bool": 1, "bfloat16+uint8": 1, "int16[]+float64": 1, "int16[]+complex128": 1, "bool[]+uint8": 1, "bfloat16[]+int8": 1, "float64+complex64[]": 1, "int64[]+int32[]": 1, "int64[]+uint8[]": 1, "bfloat16[]+int8[]": 1, "int32[]+float64[]": 1, "int32[]+float32[]": 1, "int32[]+int8[]": 1, "int64[]+int16[]": 1, "int64+bool": 4, "int64+float64": 6, "int64+float32": 4, "int32+bool": 6, "int32+int16": 5, "int32+bfloat16": 3, "float64+int64": 6, "int64+int16": 9, "float64+int32": 7, "float64+complex64": 11, "int64+int32[]": 1, "float32+int64[]": 1, "int64+complex64": 5, "int64+int8": 6, "int64+int32": 5, "int32+int64": 6, "int32+float64": 8, "float64[]+bool[]": 1, "float32+int16": 3, "float32+int64": 4, "int64+bfloat16": 8, "float64+complex128": 8, "float64+int8": 7, "float64+bool": 5, "float32+complex64": 5, "int32+int8": 3, "int64+int8[]": 2, "int32+float32[]": 3, "int64[]+bfloat16": 2, "int32[]+uint8": 1, "float64+int16": 6, "int64+float16": 4, "int64+complex128": 6, "int64+uint8": 4, "int32+float16": 8, "float64[]+int8[]": 1, "int32+complex128[]": 1, "int64+int16[]": 3, "int64[]+bool[]": 1, "int64[]+float16[]": 1, "float32+complex64[]": 2, "int32+complex128": 4, "int32[]+float32": 2, "int32+complex64": 5, "float32[]+int64[]": 1, "float32[]+bool[]": 1, "int32[]+int16[]": 1, "float64[]+complex64[]": 1, "int32+float32": 2, "int32[]+float16": 1, "float32[]+uint8": 2, "float64[]+complex64": 1, "float32+bool": 2, "float32[]+int16": 3, "float32[]+complex64": 1, "int32[]+bool": 1, "int32[]+complex128": 1, "int64[]+float32": 1, "float32+uint8": 3, "float32+complex128[]": 1, "float32+int32[]": 2, "float64[]+int32": 1, "float64[]+int16": 1, "int32[]+int8": 1, "int32[]+int16": 1, "int64[]+float64": 1, "int64[]+complex64": 1, "int64[]+float16": 1, "float32[]+int16[]": 1, "float64[]+int8": 1, "int32[]+bfloat16": 1, "int64+bfloat16[]": 1, "int32+int8[]": 1, "int32+float64[]": 1, "float32[]+complex128": 1, "float32[]+int8": 1, "float32+int8": 1, "float64[]+int64": 1, "float32[]+int32": 1, "float64+int8[]": 1, "int64[]+int32": 1, "int64[]+bool": 1, "int32+complex64[]": 1}',3149,3149,'{"int16": 35, "int16+float64": 1, "int16+bfloat16": 2, "int8": 17, "int8+int16": 1, "int8+bool": 1, "uint8": 27, "uint8+float16": 2, "uint8+float32": 2, "float32": 594, "bool": 4, "float16": 13, "float16+bfloat16[]": 1, "float64": 548, "uint8[]+int16": 1, "uint8[]+bfloat16": 1, "uint8[]+float64": 1, "float64+float16": 11, "float64+uint8": 7, "float64+int16": 9, "int16+float16": 1, "int16+int32": 1, "int16+int8": 1, "int16+int64": 1, "int32": 589, "int32+uint8": 9, "float16+bool": 1, "float16+float32": 1, "float64+int16[]": 1, "float64+int8[]": 2, "int16+float32": 1, "int64": 588, "int64[]+int32[]": 1, "int64[]+float16[]": 3, "int64[]+uint8[]": 2, "bfloat16": 6, "bfloat16[]+int8[]": 3, "bfloat16[]+float64[]": 3, "int32[]+float64[]": 1, "int32[]+int64[]": 1, "int32[]+float32[]": 1, "int32[]+int8[]": 1, "int64[]+int8[]": 1, "int64[]+bfloat16[]": 1, "int64[]+int16[]": 1, "int64+bool": 5, "int64+float64": 10, "int32+bfloat16": 9, "int64+int16": 10, "int64+uint8": 9, "int64+float32": 6, "float32+int64": 8, "float32+float64": 9, "int32+float32": 8, "float32+uint8": 6, "float32+bool": 7, "int32+int16": 5, "int64+int8": 7, "float64+int32": 12, "int64+int32[]": 2, "float32+int64[]": 1, "int64+bfloat16": 15, "int64+int32": 7, "int32+int64": 7, "int32+float64": 9, "float32[]+uint8[]": 1, "int64[]+bool[]": 2, "int64[]+float64[]": 1, "float64[]+bool[]": 3, "float64[]+bfloat16[]": 1, "int32+int8": 9, "float32+int16": 4, "int32+bool": 5, "float64+int8": 15, "float64+bfloat16": 6, "float64+bool": 6, "float64+float32": 9, "int64+int8[]": 2, "int64+bfloat16[]": 3, "int32+float32[]": 4, "int32+float64[]": 2, "int64[]+int16": 2, "int64[]+bfloat16": 2, "int64[]+float16": 2, "float32[]+int32": 2, "int32[]+uint8": 2, "int64+float16": 3, "float32[]+int32[]": 1, "float64[]+int8[]": 1, "int64+int16[]": 3, "float32+float64[]": 1, "int32[]+uint8[]": 1, "float32+float16[]": 3, "float32+bfloat16[]": 2, "int32[]+float32": 1, "int64+float32[]": 2, "int64+bool[]": 1, "float32+int8[]": 1, "float32+bfloat16": 7, "float32[]+int64[]": 1, "float32[]+bool[]": 1, "int32[]+int16[]": 1, "int32[]+float16[]": 1, "int32+float16": 12, "float32+float16": 9, "int32[]+float16": 2, "float32[]+uint8": 2, "float64[]+int8": 2, "float64+int64": 4, "float32+int32": 4, "float32[]+int16": 4, "int32[]+float64": 2, "int32[]+bool": 1, "int32[]+int8": 2, "int32[]+int16": 2, "int64[]+float64": 1, "float32[]+int16[]": 2, "float32[]+float64": 2, "float64[]+int32": 1, "float64[]+int64": 2, "int32[]+bfloat16": 1, "int32+bfloat16[]": 1, "int32+bool[]": 1, "int32+int8[]": 1, "float32+int32[]": 3, "float64[]+float32": 1, "float32+int8": 2, "int64[]+int32": 2, "float64+bfloat16[]": 1, "float64+float32[]": 2, "int64[]+bool": 1, "int32[]+int64": 1, "int32+uint8[]": 1}','{"float32+complex128": 7, "complex64": 8, "complex128": 12, "int16[]+complex128": 1, "float64+complex64[]": 1, "float64+complex64": 11, "int64+complex64": 5, "float64+complex128": 8, "float32+complex64": 5, "int64+complex128": 6, "int32+complex128[]": 1, "float32+complex64[]": 2, "int32+complex128": 4, "int32+complex64": 5, "float64[]+complex64[]": 1, "float64[]+complex64": 1, "float32[]+complex64": 1, "int32[]+complex128": 1, "float32+complex128[]": 1, "int64[]+complex64": 1, "float32[]+complex128": 1, "int32+complex64[]": 1}',4.42003155299971695058e+00,'{}','{}',0.0,0.0,0,0);
INSERT INTO "shares" VALUES(1,0,'nn.functional.prelu',2,0,0,4,4.0900994961738739164e+00,4000,3430,470,0,0,'{"float64": 1307, "float32": 1266}','{"float16": 72, "bfloat16": 24, "complex64": 48, "int8": 24, "bool": 36, "int32": 24, "uint8": 24, "int16": 24, "complex128": 20, "int64": 12}',3692,3430,'{"float16": 72, "bfloat16": 24, "float64": 1309, "float32": 1269}','{"complex64": 48, "int8": 24, "bool": 36, "int32": 24, "uint8": 24, "int16": 24, "complex128": 20, "int64": 12}',9.09782902200004173209e+00,'{}','{}',0.0,0.0,0,0);
INSERT INTO "shares" VALUES(1,0,'vander',3,0,0,4,3.79233040431243573209e+00,4000,3200,0,0,0,'{"int32": 320, "uint8": 124, "complex128": 324, "complex64": 292, "int64": 344, "float16": 104, "float32": 328, "float64": 404, "bool": 128}','{"uint8": 178, "float16": 145, "int8": 13, "int16": 16, "bfloat16": 20, "bool": 114}',3200,3200,'{"int32": 320, "uint8": 380, "complex128": 324, "float16": 280, "int8": 12, "complex64": 292, "int64": 344, "float32": 328, "float64": 404, "int16": 12, "bool": 260, "bfloat16": 28}','{}',5.91039129899991166894e+00,'{}','{}',0.0,0.0,0,0);
INSERT INTO "shares" VALUES(1,0,'cumprod',4,0,0,4,1.26180186200363362301e+01,4000,3385,0,3,0,'{"float32": 188, "complex64": 131, "int64": 167, "int64>int32": 86, "float64>int32": 12, "complex64>int32": 26, "float32>int64": 54, "bool>int64": 10, "float16>float64": 12, "complex128>float64": 84, "int64>int64": 32, "uint8>int64": 12, "complex64>int64": 50, "float32>float64": 62, "float64>float64": 88, "bfloat16>float64": 20, "int32": 216, "float64": 171, "float32>int32": 56, "int64>float64": 55, "int32>float64": 57, "float32>float32": 96, "complex128>float32": 84, "int8>float32": 23, "complex128": 188, "int16>float64": 12, "int16>float32": 11, "float64>float32": 51, "bfloat16>float32": 12, "int64>float32": 59, "bfloat16>int64": 12, "complex128>int32": 39, "int32>int32": 36, "complex64>float32": 56, "int32>int64": 30, "float64>int64": 68, "int32>float32": 39, "complex64>float64": 44}','{"bfloat16": 12, "float16": 9, "int8": 9, "uint8": 11, "bool": 8, "int16": 12}',3535,3385,'{"float32": 188, "bfloat16": 24, "complex64": 132, "int64": 168, "float16": 24, "int8": 12, "uint8": 20, "bool": 12, "int64>int32": 88, "float64>int32": 29, "complex64>int32": 32, "float32>int64": 50, "bool>int64": 12, "float16>float64": 12, "complex128>float64": 88, "int64>int64": 32, "uint8>int64": 12, "complex64>int64": 55, "float32>float64": 64, "float64>float64": 88, "bfloat16>float64": 20, "int32": 216, "float64": 184, "float32>int32": 42, "int64>float64": 60, "int32>float64": 60, "float32>float32": 96, "complex128>float32": 88, "int8>float32": 24, "complex128": 200, "int16>float64": 12, "int16>float32": 12, "float64>float32": 64, "bfloat16>float32": 12, "int64>float32": 76, "float64>int64": 61, "bfloat16>int64": 11, "complex128>int32": 39, "int32>int32": 48, "complex64>float32": 72, "int32>int64": 32, "int32>float32": 40, "complex64>float64": 44, "complex128>int64": 10}','{"float64>int32": 16, "complex64>int32": 17, "float32>int64": 17, "complex64>int64": 12, "float32>int32": 26, "bfloat16>int32": 5, "float64>int64": 23, "bfloat16>int64": 1, "complex128>int32": 24, "complex128>int64": 3}',2.76811540500000319298e+01,'{}','{}',0.0,0.0,0,0);
INSERT INTO "shares" VALUES(2,0,'cumprod',0,0,0,0,0.0,1,1,0,0,0,'{"int32": 1}','{}',1,1,'{"int32": 1}','{}',0.0,'{}','{}',0.0,0.0,0,0);
INSERT INTO "shares" VALUES(2,0,'abs',0,0,0,0,0.0,1,1,0,0,0,'{"float32": 1}','{}',1,1,'{"float32": 1}','{}',0.0,'{}','{}',0.0,0.0,0,0);
INSERT INTO "shares" VALUES(3,0,'mean',0,0,0,1,4.89434003589999520053e+01,3,3,0,0,0,'{"float32": 6}','{}',0,0,'{"float32": 6}','{}',4.89434003589999520053e+01,'{}','{}',0.0,0.0,0,0);
CREATE TABLE sightings (
	finding_id INTEGER NOT NULL, 
	campaign_id INTEGER NOT NULL, 
	subject_build_id INTEGER NOT NULL, 
	reference_build_id INTEGER NOT NULL, 
	hits BIGINT NOT NULL, 
	last_seen DATETIME NOT NULL, effect TEXT DEFAULT '' NOT NULL, subject_environment TEXT DEFAULT '' NOT NULL, reference_environment TEXT DEFAULT '' NOT NULL, 
	CONSTRAINT pk_sightings PRIMARY KEY (finding_id, campaign_id, subject_build_id, reference_build_id), 
	CONSTRAINT fk_sightings_campaign_id FOREIGN KEY(campaign_id) REFERENCES campaigns (id), 
	CONSTRAINT fk_sightings_finding_id FOREIGN KEY(finding_id) REFERENCES findings (id), 
	CONSTRAINT fk_sightings_reference_build_id FOREIGN KEY(reference_build_id) REFERENCES builds (id), 
	CONSTRAINT fk_sightings_subject_build_id FOREIGN KEY(subject_build_id) REFERENCES builds (id)
);
INSERT INTO "sightings" VALUES(1,1,1,2,1372,'2026-12-26 16:27:52.681950','','','');
INSERT INTO "sightings" VALUES(2,1,1,2,6,'2026-12-26 16:27:53.776499','','','');
INSERT INTO "sightings" VALUES(3,1,1,2,118,'2026-12-26 16:27:53.776530','','','');
INSERT INTO "sightings" VALUES(4,1,1,2,7,'2026-12-26 16:27:55.679326','','','');
INSERT INTO "sightings" VALUES(5,1,1,2,744,'2026-12-26 16:27:57.483971','','','');
INSERT INTO "sightings" VALUES(6,1,1,2,105,'2026-12-26 16:27:58.909430','','','');
INSERT INTO "sightings" VALUES(7,1,1,2,36,'2026-12-26 16:27:58.909360','','','');
INSERT INTO "sightings" VALUES(8,1,1,2,253,'2026-12-26 16:27:58.909401','','','');
INSERT INTO "sightings" VALUES(9,1,1,2,25,'2026-12-26 16:27:52.681919','','','');
INSERT INTO "sightings" VALUES(10,1,1,2,2,'2026-12-26 16:27:52.681975','','','');
INSERT INTO "sightings" VALUES(11,1,1,2,255,'2026-12-26 16:27:55.679286','','','');
INSERT INTO "sightings" VALUES(12,1,1,2,17,'2026-12-26 16:27:52.681998','','','');
INSERT INTO "sightings" VALUES(8,2,1,2,1,'2026-12-26 16:28:25.960913','','','');
INSERT INTO "sightings" VALUES(13,3,1,2,1,'2026-12-26 16:29:21.724347','','','');
CREATE TABLE witnesses (
	subject TEXT NOT NULL, 
	reference TEXT NOT NULL, 
	op TEXT NOT NULL, 
	build_id INTEGER NOT NULL, 
	testimony BLOB NOT NULL, 
	PRIMARY KEY (subject, reference, op, build_id), 
	FOREIGN KEY(build_id) REFERENCES builds (id)
);
CREATE TABLE "yields" (
	subject TEXT NOT NULL, 
	reference TEXT NOT NULL, 
	op TEXT NOT NULL, 
	gain DOUBLE NOT NULL, 
	seconds DOUBLE NOT NULL, 
	CONSTRAINT pk_yields PRIMARY KEY (subject, reference, op)
);
INSERT INTO "yields" VALUES('paddle:cpu','torch:cpu','isclose',2.83951337659149816161e+00,5.9812723419995563745e+00);
INSERT INTO "yields" VALUES('paddle:cpu','torch:cpu','fmax',8.75637602296605144225e-01,4.42003155299971695058e+00);
INSERT INTO "yields" VALUES('paddle:cpu','torch:cpu','nn.functional.prelu',1.22435396266293738953e+00,9.09782902200004173209e+00);
INSERT INTO "yields" VALUES('paddle:cpu','torch:cpu','vander',5.58511698315877214149e-01,5.91039129899991166894e+00);
INSERT INTO "yields" VALUES('paddle:cpu','torch:cpu','cumprod',1.19377977506268106999e+00,2.76811540500000319298e+01);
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
CREATE INDEX ix_findings_listing ON findings (group_id, status, rank, hits, id);
CREATE INDEX ix_findings_totals ON findings (status, kind, first_seen);
CREATE INDEX ix_findings_heat ON findings (subject, reference, op, dtypes, status);
CREATE INDEX ix_findings_assignee ON findings (assignee);
CREATE INDEX ix_findings_duplicate_of ON findings (duplicate_of);
CREATE INDEX ix_findings_births ON findings (id, first_seen);
CREATE INDEX ix_changes_decision_id ON changes (decision_id);
COMMIT;

"""The ways of ranking photos against words or against another photo. `methods` names them."""

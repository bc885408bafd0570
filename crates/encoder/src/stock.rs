//! An ONNX file as its publisher exported it, in tract's own operators, run on one text at a time.

use models::Pooling;
use tract_onnx::tract_hir::internal::*;

use crate::tokens::Text;

#[derive(Clone, Copy)]
enum Input {
    Ids,
    Mask,
    Types,
}

pub struct Stock {
    plan: Arc<TypedRunnableModel>,
    inputs: Vec<(Input, DatumType)>,
    pooling: Pooling,
}

impl Stock {
    pub fn new(file: onnx::Bytes, pooling: Pooling) -> TractResult<Self> {
        // The exporter's names for sizes would disagree with those below.
        let reader = tract_onnx::onnx().with_ignore_output_shapes(true).with_ignore_value_info(true);
        let mut model = reader.model_for_proto_model(&onnx::Message::decode(file)?)?;
        // tract is twice as fast with a symbolic length as with a padded one.
        let shape = [1.to_dim(), model.symbols.sym("tokens").to_dim()];
        let mut inputs = Vec::new();
        for outlet in model.input_outlets()?.to_vec() {
            let input = match model.node(outlet.node).name.as_str() {
                "input_ids" => Input::Ids,
                "attention_mask" => Input::Mask,
                "token_type_ids" => Input::Types,
                other => bail!("it wants an input \"{other}\", which a text does not give"),
            };
            let kind = model.outlet_fact(outlet)?.datum_type().context("an input has no type")?;
            model.set_outlet_fact(outlet, kind.fact(&shape).into())?;
            inputs.push((input, kind));
        }
        let output = *model.output_outlets()?.first().context("it has no output")?;
        model.select_output_outlets(&[output])?;
        Ok(Self { plan: model.into_optimized()?.into_runnable()?, inputs, pooling })
    }

    /// The model's scores or, if it gives a vector for each token, those pooled.
    pub fn run(&self, text: &Text) -> TractResult<Vec<f32>> {
        let mask = vec![1; text.ids.len()];
        let tensor = |(input, kind): &(Input, DatumType)| -> TractResult<TValue> {
            let values = match input {
                Input::Ids => &text.ids,
                Input::Mask => &mask,
                Input::Types => &text.types,
            };
            Ok(Tensor::from_shape(&[1, values.len()], values)?.cast_to_dt(*kind)?.into_owned().into())
        };
        let outputs = self.plan.run(self.inputs.iter().map(tensor).collect::<TractResult<_>>()?)?;
        let output = outputs[0].cast_to::<f32>()?;
        let values = output.try_as_plain_ram()?.as_slice::<f32>()?;
        let &[1, (1..), width] = output.shape() else { return Ok(values.into()) };
        let mut vector = vec![0.0; width];
        kernels::unit_mean(
            if self.pooling == Pooling::Mean { values } else { &values[..width] },
            &mut vector,
        )?;
        Ok(vector)
    }
}
